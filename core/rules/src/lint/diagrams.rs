//! The rules for a node's `diagram.json`. Only a diagram of the type `architecture` has boxes that stand for nodes.

use std::sync::Arc;

use super::{Findings, Found, Project, coverage};
use crate::base::diagnostic::quoted;
use crate::base::json::{Document, Object};
use crate::base::{Result, Set, limits, text};
use crate::inputs::Content;
use crate::memo::Cx;
use crate::spec::layout::Place;
use crate::spec::scan::file_in;
use crate::types::LintRule;

const FILE: &str = "diagram.json";
/// The box that stands for all the children that have none.
const OTHERS: &str = "others";

#[derive(PartialEq)]
struct Component {
    id: String,
    sources: Vec<String>,
}

/// Its boxes, or why it cannot be read.
type Diagram = Result<Vec<Component>, String>;

pub fn findings(cx: &mut Cx, project: &Project) -> Result<Findings> {
    if !project.version.rules().has_diagrams {
        return Ok(Findings::default());
    }
    cx.memo(project.clone(), |cx, project| {
        let diagrams = project.by_node(cx, project.clone(), |cx, project, place| {
            cx.memo((project.clone(), place.clone()), |cx, (project, place)| read(cx, project, place))
        })?;
        if diagrams.is_empty() {
            return Ok(Findings::default());
        }
        let (layout, lists) = (project.layout(cx)?, coverage::lists(cx, project)?);
        let (governed, specs) = (coverage::governed(&lists), Set::from_iter(layout.places().map(|place| place.path())));
        let children: Set<(&str, &str)> =
            layout.places().filter_map(|it| Some((it.parent.as_deref()?, &*it.id))).collect();
        let mut found = Vec::new();
        for (place, diagram) in diagrams.iter().filter_map(|(folder, it)| Some((layout.places.get(folder)?, it))) {
            let mut add = |rule, cause: String, remedy: &'static str| {
                let finding = Found::error(rule, format!("the diagram of {} {cause}", quoted(&place.id)), remedy);
                let finding = finding.about(cause).in_node_file(place, FILE, None);
                found.push(Found { file: Some(finding.path.clone()), ..finding });
            };
            if let Err(cause) = &**diagram {
                add(LintRule::DiagramId, cause.clone(), "fix it or remove it");
            }
            for Component { id, sources } in diagram.iter().flatten() {
                if id != OTHERS && !children.contains(&(&*place.id, id.as_str())) {
                    let cause = format!("has a box {}, which is none of its children", quoted(id));
                    add(LintRule::DiagramId, cause, "give the box a child's id, or `others`");
                }
                for path in sources.iter().filter(|path| !specs.contains(*path) && !governed.contains(path.as_str())) {
                    let cause = format!(
                        "cites {} for the box {}, and that is no spec and in no node's `code`",
                        quoted(path),
                        quoted(id)
                    );
                    add(LintRule::DiagramSource, cause, "cite the child's spec.md, or the file in its `code`");
                }
            }
        }
        Ok(found.into())
    })
}

fn read(cx: &mut Cx, project: &Project, place: &Place) -> Result<Option<Arc<Diagram>>> {
    let Some(file) = file_in(cx, project.root(), &place.folder, FILE)? else { return Ok(None) };
    Ok(match file.read(cx, limits::TEXT_FILE)? {
        Content::Absent => None,
        Content::Refused(cause) => Some(Arc::new(Err(cause))),
        Content::Bytes(bytes) => Some(Arc::new(parse(&text::decode(&bytes)))),
    })
}

fn parse(text: &str) -> Diagram {
    let document = Document::parse(text).map_err(|cause| format!("is not valid JSON ({cause})"))?;
    let top = document.root().object().filter(|top| top.text("diagram_type").as_deref() == Some("architecture"));
    let component = |it: &Object| Component {
        id: as_text(it, "id"),
        sources: objects(it, "sources").iter().map(|source| as_text(source, "path")).collect(),
    };
    Ok(objects(&top.unwrap_or_default(), "components").iter().map(component).collect())
}

/// The items of a list. One that is no object counts as an empty one.
fn objects<'a>(object: &Object<'a>, key: &str) -> Vec<Object<'a>> {
    let items = object.get(key).and_then(|value| value.list()).unwrap_or_default();
    items.into_iter().map(|item| item.object().unwrap_or_default()).collect()
}

fn as_text(object: &Object, key: &str) -> String {
    object.get(key).map(|value| value.text().unwrap_or(value.source().into()).into()).unwrap_or_default()
}
