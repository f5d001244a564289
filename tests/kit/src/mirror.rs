use serde_json::{Map, Value, json};

/// Holds a board as units and applies frames to it, as a dashboard does. It panics at a broken chain.
#[derive(Default)]
pub struct Mirror {
    units: Map<String, Value>,
    pub tag: Option<String>,
}

const LISTS: [(&str, &str, &str); 2] = [("nodes", "nodes#order", "node:"), ("sessions", "sess#order", "sess:")];

impl Mirror {
    pub fn apply(&mut self, data: &str) {
        let mut frame: Value = serde_json::from_str(data).expect("a frame is JSON");
        if let Some(board) = frame.get_mut("graph") {
            self.units = Map::from_iter([("whole".into(), board.take())]);
        } else {
            assert_eq!(frame["from"].as_str(), self.tag.as_deref(), "the chain is broken");
            self.split();
            for key in frame["del"].as_array().expect("`del` is a list") {
                self.units.remove(key.as_str().expect("a key")).expect("a deleted unit was there");
            }
            for (key, value) in frame["set"].as_object().expect("`set` is an object") {
                assert_ne!(
                    self.units.insert(key.clone(), value.clone()).as_ref(),
                    Some(value),
                    "{key} was sent unchanged"
                );
            }
        }
        self.tag = frame["to"].as_str().map(String::from);
    }

    /// A board whose ids repeat cannot be split, but then no patch follows it.
    fn split(&mut self) {
        let Some(mut board) = self.units.remove("whole") else { return };
        for (list, order, prefix) in LISTS {
            let items = board.as_object_mut().and_then(|board| board.remove(list)).expect("a list");
            let items = items.as_array().expect("a list");
            self.units.insert(order.into(), items.iter().map(|item| item["id"].clone()).collect());
            self.units.extend(
                items.iter().map(|item| (format!("{prefix}{}", item["id"].as_str().expect("an id")), item.clone())),
            );
        }
        self.units.insert("meta".into(), board);
    }

    pub fn board(&self) -> Value {
        let Some(mut board) = self.units.get("meta").cloned() else {
            return self.units.get("whole").cloned().unwrap_or(json!(null));
        };
        for (list, order, prefix) in LISTS {
            let ids = self.units[order].as_array().expect("a list");
            board[list] =
                ids.iter().map(|id| self.units[&format!("{prefix}{}", id.as_str().expect("an id"))].clone()).collect();
        }
        board
    }
}
