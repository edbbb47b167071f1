//! A liquid cuts each step into substeps, and must not make unrelated emitters take them. So emitters are grouped by
//! their number of substeps, and each group of a playing effect counts its own steps.

/// The emitters of a scene that take the same number of substeps. Steps here are those substeps.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepGroup {
    pub substeps: u32,
    /// Nothing born more than this many steps ago matters.
    pub memory: u32,
    /// Whether its particles feel each other, so that the dead still matter through the living.
    pub has_history: bool,
    /// Whether the host hears of any deaths or impacts.
    pub has_events: bool,
    /// The step of the last of the emitters' own births.
    pub last_birth: u32,
}

/// One for each different number of substeps, from the fewest, and each emitter's place among them.
pub(super) fn step_groups(substeps: &[u32]) -> (Vec<StepGroup>, Vec<usize>) {
    let mut different = if substeps.is_empty() { vec![1] } else { substeps.to_vec() };
    different.sort_unstable();
    different.dedup();
    let places = substeps.iter().map(|own| different.partition_point(|other| other < own)).collect();
    let groups = different.into_iter().map(|substeps| StepGroup { substeps, ..StepGroup::default() });
    (groups.collect(), places)
}
