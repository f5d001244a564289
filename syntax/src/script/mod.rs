//! TypeScript, TSX and JavaScript, through oxc. Units are the declarations at the top of the file, and the methods of
//! its classes.

mod budget;

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, ClassElement, ExportDefaultDeclarationKind, MethodDefinition, Statement};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};

use crate::name::is_word;
use crate::{Declaration, Failure, Language, Name, Parsed, stack};

pub fn parse(language: Language, text: &str) -> Parsed {
    let dialect = match language {
        Language::TypeScript => SourceType::ts(),
        Language::Tsx => SourceType::tsx(),
        _ => SourceType::jsx(),
    };
    // Each of these allows something that the others forbid, such as `await` at the top, `with`, or a `const` with no
    // value. Which one a file is can depend on a `package.json`, so it is valid if it is valid as any.
    let mut goals = vec![dialect.with_module(true), dialect.with_commonjs(true)];
    if language == Language::TypeScript {
        goals.push(SourceType::d_ts());
    }
    stack::with_at_least(budget::STACK_BYTES, || {
        let mut furthest = 0;
        for goal in goals {
            match parse_as(goal, text) {
                Err(Failure::SyntaxAt(position)) => furthest = furthest.max(position),
                settled => return settled,
            }
        }
        Err(Failure::SyntaxAt(furthest))
    })
}

fn parse_as(goal: SourceType, text: &str) -> Parsed {
    let allocator = Allocator::default();
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        enable_ident_hashes: false,
        ..ParseOptions::default()
    };
    let parse = |config| Parser::new(&allocator, text, goal).with_options(options).with_config(config).parse();
    let parsed = budget::within(text.len(), parse).ok_or(Failure::TooComplex)?;

    // The errors with a TypeScript code are those of its type checker, which a project may silence. The tree is whole.
    let is_syntax_error = |scope: Option<&str>| parsed.panicked || scope != Some("TS");
    let errors = parsed.diagnostics.iter().filter(|error| is_syntax_error(error.code.scope.as_deref()));
    let positions = errors.map(|error| error.labels.iter().map(|label| label.offset() as usize).max().unwrap_or(0));
    if let Some(position) = positions.min().or(parsed.panicked.then_some(0)) {
        return Err(Failure::SyntaxAt(position));
    }
    let mut finder = Finder { text, comments: &parsed.program.comments, goal, found: Vec::new() };
    for statement in &parsed.program.body {
        finder.statement(statement);
    }
    Ok(finder.found)
}

struct Finder<'a> {
    text: &'a str,
    comments: &'a [ast::Comment],
    goal: SourceType,
    found: Vec<Declaration>,
}

impl Finder<'_> {
    fn add(&mut self, scope: Name, name: Span, span: Span) -> Name {
        let name = scope.member(name.source_text(self.text));
        self.found.push((name, span.start as usize..span.end as usize));
        name
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::ExportDeclaration(export) => self.declaration(&export.declaration),
            Statement::ExportDefaultDeclaration(export) => match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) => self.function(function),
                ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class(class),
                ExportDefaultDeclarationKind::TSInterfaceDeclaration(it) => {
                    _ = self.add(Name::TOP, it.id.span, it.span)
                }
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
            ast::Declaration::TSInterfaceDeclaration(it) => _ = self.add(Name::TOP, it.id.span, it.span),
            ast::Declaration::TSTypeAliasDeclaration(it) => _ = self.add(Name::TOP, it.id.span, it.span),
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

    /// The first position from `start` on that is neither white space nor in a comment.
    fn next_token(&self, mut start: u32) -> u32 {
        loop {
            let rest = &self.text[start as usize..];
            start += (rest.len() - rest.trim_start().len()) as u32;
            match self.comments.binary_search_by_key(&start, |comment| comment.span.start) {
                Ok(index) => start = self.comments[index].span.end,
                Err(_) => return start,
            }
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
