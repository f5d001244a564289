//! Finds the definitions among a file's statements: the declarations at its top, and the methods of its classes.

use oxc_ast::ast::{self, ClassElement, ExportDefaultDeclarationKind, MethodDefinition, Statement};
use oxc_span::{GetSpan, SourceType, Span};

use crate::name::is_word;
use crate::{Declaration, Name};

pub fn declarations(program: &ast::Program) -> Vec<Declaration> {
    let mut finder = Finder { text: program.source_text, goal: program.source_type, found: Vec::new() };
    for statement in &program.body {
        finder.statement(statement);
    }
    finder.found
}

struct Finder<'a> {
    text: &'a str,
    goal: SourceType,
    found: Vec<Declaration>,
}

impl Finder<'_> {
    fn add(&mut self, scope: Name, name: Span, span: Span) -> Name {
        let name = scope.member(name.source_text(self.text));
        self.found.push(Declaration::new(name, span.start as usize..span.end as usize));
        name
    }

    fn add_type(&mut self, name: Span, span: Span) {
        let (name, bytes) = (Name::of(name.source_text(self.text)), span.start as usize..span.end as usize);
        self.found.push(Declaration { name, bytes, is_type_only: true });
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::ExportDeclaration(export) => self.declaration(&export.declaration),
            Statement::ExportDefaultDeclaration(export) => match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) => self.function(function),
                ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class(class),
                ExportDefaultDeclarationKind::TSInterfaceDeclaration(it) => self.add_type(it.id.span, it.span),
                _ => {}
            },
            _ => {
                if let Some(declaration) = statement.as_declaration() {
                    self.declaration(declaration);
                }
            }
        }
    }

    fn declaration(&mut self, declaration: &ast::Declaration) {
        match declaration {
            _ if declaration.declare() => {}
            ast::Declaration::FunctionDeclaration(function) => self.function(function),
            ast::Declaration::ClassDeclaration(class) => self.class(class),
            ast::Declaration::VariableDeclaration(variables) => self.variables(variables),
            ast::Declaration::TSEnumDeclaration(it) => _ = self.add(Name::TOP, it.id.span, it.span),
            ast::Declaration::TSInterfaceDeclaration(it) => self.add_type(it.id.span, it.span),
            ast::Declaration::TSTypeAliasDeclaration(it) => self.add_type(it.id.span, it.span),
            _ => {}
        }
    }

    fn function(&mut self, function: &ast::Function) {
        if let Some(id) = &function.id
            && function.body.is_some()
            && !function.generator
        {
            self.add(Name::TOP, id.span, function.span);
        }
    }

    fn variables(&mut self, variables: &ast::VariableDeclaration) {
        if variables.kind.is_using() {
            return;
        }
        for id in variables.declarations.iter().filter_map(|declarator| declarator.id.get_binding_identifier()) {
            if id.span.source_text(self.text).chars().all(|c| is_word(c) || c == '$') {
                self.add(Name::TOP, id.span, variables.span);
            }
        }
    }

    fn class(&mut self, class: &ast::Class) {
        let Some(id) = class.id.as_ref().filter(|_| !class.r#abstract) else { return };
        let scope = self.add(Name::TOP, id.span, class.span);
        for element in &class.body.body {
            if let ClassElement::MethodDefinition(method) = element
                && method.value.body.is_some()
            {
                self.add(scope, self.name_as_written(method), self.method_span(method));
            }
        }
    }

    /// A method's decorators are outside it in TypeScript, and inside it in JavaScript.
    fn method_span(&self, method: &MethodDefinition) -> Span {
        match method.decorators.last() {
            Some(last) if self.goal.is_typescript() => Span::new(self.next_token(last.span.end), method.span.end),
            _ => method.span,
        }
    }

    /// A computed name includes its brackets.
    fn name_as_written(&self, method: &MethodDefinition) -> Span {
        let key = method.key.span();
        if !method.computed {
            return key;
        }
        let after_decorators = method.decorators.last().map_or(method.span.start, |last| last.span.end);
        Span::new(self.find_token(after_decorators, '['), self.find_token(key.end, ']') + 1)
    }

    /// The first position from `start` on that is neither white space nor in a comment. No string or regular expression
    /// may start there. The program has no list of comments, since the scanner in `budget` reads them.
    fn next_token(&self, start: u32) -> u32 {
        let mut rest = &self.text[start as usize..];
        loop {
            rest = rest.trim_start();
            rest = match rest.strip_prefix("/*") {
                Some(inside) => inside.split_once("*/").map_or("", |(_, after)| after),
                None if ["//", "<!--", "-->"].iter().any(|opener| rest.starts_with(opener)) => {
                    rest.trim_start_matches(|c| !matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}'))
                }
                None => return (self.text.len() - rest.len()) as u32,
            };
        }
    }

    /// The position of `wanted`, which only words, comments and parentheses may precede.
    fn find_token(&self, mut start: u32, wanted: char) -> u32 {
        loop {
            start = self.next_token(start);
            match self.text[start as usize..].chars().next() {
                Some(other) if other != wanted => start += other.len_utf8() as u32,
                _ => return start,
            }
        }
    }
}
