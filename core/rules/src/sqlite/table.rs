//! Finds a table, and takes the text out of the rows that are asked for.

use super::btree::{self, Trees, Value};
use super::columns::{self, Column, DefaultValue};
use super::pages::Pages;
use super::{Fault, Query, damaged, number_at};

const SIGNATURE: &[u8] = b"SQLite format 3\0";
const UTF_8: u32 = 1;

/// The value of each column that was asked for. It is `None` if that is no text, or the table has no such column.
pub type Row = Vec<Option<String>>;

struct FoundTable {
    root: u32,
    columns: Vec<Column>,
    /// The root of its first automatic index.
    index: Option<u32>,
}

/// `keys` are in order.
pub(super) fn rows(pages: &mut Pages, query: &Query, keys: &[String]) -> Result<Vec<Row>, Fault> {
    let first = pages.read(1)?;
    if !first.starts_with(SIGNATURE) || first.len() < pages.size {
        return Err(Fault::Unusable("is not a SQLite database".into()));
    }
    if number_at(&first, 56) > UTF_8 {
        return Err(Fault::Unusable("keeps its text in UTF-16".into()));
    }
    let mut trees = Trees::new(pages, first[20]);
    let table = find(&mut trees, query.table)?;
    let wanted = Vec::from_iter(query.columns.iter().map(|name| table.columns.iter().find(|it| it.name == *name)));
    let row = |values: &[Value]| -> Result<Row, Fault> {
        wanted.iter().map(|column| column.map_or(Ok(None), |column| text(column, values))).collect()
    };

    // Through the index, the work and the pages that a writer can disturb follow the keys and not the table's size.
    let mut rows = Vec::new();
    if let Some(index) = table.index.filter(|_| wanted[0].is_some_and(|column| column.has_first_index)) {
        for key in keys {
            let Some(row_id) = trees.row_id_of(index, key.as_bytes())? else { continue };
            let found = row(&btree::values(&trees.row(table.root, row_id)?)?)?;
            if found[0].as_ref() != Some(key) {
                return Err(damaged("an index does not match its table"));
            }
            rows.push(found);
        }
    } else {
        trees.each_row(table.root, |values| {
            let is_wanted = |row: &Row| row[0].as_ref().is_some_and(|key| keys.binary_search(key).is_ok());
            rows.extend(Some(row(values)?).filter(is_wanted));
            Ok(())
        })?;
    }
    Ok(rows)
}

fn find(trees: &mut Trees, name: &str) -> Result<FoundTable, Fault> {
    let (index_name, mut table, mut index) = (format!("sqlite_autoindex_{name}_1"), None, None);
    trees.each_row(1, |values| {
        let [Value::Text(kind), Value::Text(own_name), _, Value::Integer(root), statement] = values else {
            return Ok(());
        };
        let (root, is_named) = (u32::try_from(*root).ok(), |name: &str| own_name.eq_ignore_ascii_case(name.as_bytes()));
        match (*kind, statement) {
            (b"table", Value::Text(statement)) if is_named(name) => {
                table = root.map(|root| (root, columns::parse(&String::from_utf8_lossy(statement))));
            }
            (b"index", _) if is_named(&index_name) => index = root,
            _ => {}
        }
        Ok(())
    })?;
    let (root, columns) = table.ok_or_else(|| Fault::Unusable(format!("has no table {name}")))?;
    if trees.is_index(root)? {
        return Err(Fault::Unusable("has a table WITHOUT ROWID, which cannot be read".into()));
    }
    Ok(FoundTable { root, columns, index })
}

fn text(column: &Column, values: &[Value]) -> Result<Option<String>, Fault> {
    let refusal = |what| Fault::Unusable(format!("has {what} in the column {}, which cannot be read", column.name));
    let place = column.place.ok_or_else(|| refusal("a generated value"))?;
    // A row that is older than a column ends before it.
    match (values.get(place), &column.default) {
        (Some(Value::Text(text)), _) => Ok(Some(String::from_utf8_lossy(text).into_owned())),
        (Some(_), _) | (None, DefaultValue::Null) => Ok(None),
        (None, DefaultValue::Text(text)) => Ok(Some(text.clone())),
        (None, DefaultValue::Other) => Err(refusal("a default that is not plain text")),
    }
}
