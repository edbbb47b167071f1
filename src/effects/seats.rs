//! Each playing effect that is awake has a seat: its place among the rows that every frame uploads.

use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Seats {
    /// The index in the handle of each one's effect.
    holders: Vec<Option<u32>>,
    /// The lowest is taken first, so that the rows stay few.
    free: BTreeSet<u32>,
}

impl Seats {
    /// Up to the last that is taken.
    pub fn count(&self) -> usize {
        self.holders.len()
    }

    pub fn take(&mut self, holder: u32) -> u32 {
        let seat = self.free.pop_first().unwrap_or(self.holders.len() as u32);
        self.holders.resize(self.holders.len().max(seat as usize + 1), None);
        self.holders[seat as usize] = Some(holder);
        seat
    }

    pub fn give_back(&mut self, seat: u32) {
        self.holders[seat as usize] = None;
        self.free.insert(seat);
        while self.holders.pop_if(|holder| holder.is_none()).is_some() {
            self.free.pop_last();
        }
    }

    /// Each seat that is taken, with its holder.
    pub fn taken(&self) -> impl Iterator<Item = (usize, usize)> {
        self.holders.iter().enumerate().filter_map(|(seat, holder)| Some((seat, (*holder)? as usize)))
    }
}
