//! Where git puts a run of changed lines that could stand in several places.

/// The changed lines between two unchanged ones. It may be empty, and the n-th of one side faces the n-th of the other.
#[derive(Clone, Copy)]
struct Gap {
    start: usize,
    end: usize,
}

impl Gap {
    fn from(changed: &[bool], start: usize) -> Self {
        Self { start, end: start + changed[start..].iter().take_while(|&&is| is).count() }
    }

    fn up_to(changed: &[bool], end: usize) -> Self {
        Self { start: end - changed[..end].iter().rev().take_while(|&&is| is).count(), end }
    }

    fn len(self) -> usize {
        self.end - self.start
    }
}

struct Slider<'a> {
    lines: &'a [u32],
    changed: &'a mut [bool],
    other: &'a [bool],
    gap: Gap,
    facing: Gap,
}

impl Slider<'_> {
    /// Moves the run up by one line if it can. It swallows a run that it meets.
    fn up(&mut self) -> bool {
        let Gap { start, end } = self.gap;
        let can = start > 0 && self.lines[start - 1] == self.lines[end - 1];
        if can {
            self.changed.swap(start - 1, end - 1);
            self.gap = Gap { start: Gap::up_to(self.changed, start).start, end: end - 1 };
            self.facing = Gap::up_to(self.other, self.facing.start - 1);
        }
        can
    }

    fn down(&mut self) -> bool {
        let Gap { start, end } = self.gap;
        let can = self.lines.get(end) == Some(&self.lines[start]);
        if can {
            self.changed.swap(start, end);
            self.gap = Gap { start: start + 1, end: Gap::from(self.changed, end).end };
            self.facing = Gap::from(self.other, self.facing.end + 1);
        }
        can
    }

    fn place(&mut self) {
        let can_face_a_change = loop {
            let length = self.gap.len();
            while self.up() {}
            let mut faced = self.facing.len() > 0;
            while self.down() {
                faced |= self.facing.len() > 0;
            }
            if self.gap.len() == length {
                break faced;
            }
        };
        while can_face_a_change && self.facing.len() == 0 && self.up() {}
    }
}

/// Slides each run as far down as it goes, unless some place lines it up with a change on the other side.
pub fn settle(lines: &[u32], changed: &mut [bool], other: &[bool]) {
    let (gap, facing) = (Gap::from(changed, 0), Gap::from(other, 0));
    let mut slider = Slider { lines, changed, other, gap, facing };
    loop {
        if slider.gap.len() > 0 {
            slider.place();
        }
        if slider.gap.end == lines.len() {
            return;
        }
        slider.gap = Gap::from(slider.changed, slider.gap.end + 1);
        slider.facing = Gap::from(other, slider.facing.end + 1);
    }
}
