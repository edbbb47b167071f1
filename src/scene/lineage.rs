//! Sub-emitters, and the family trees that they make.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Emitter, Scene, limits};
use crate::error::problem::{KeyPath, Problem, no_emitter_named};

/// Births in another emitter, at a particle's position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SubEmitter {
    /// The name of the emitter that describes the children.
    pub emitter: String,
    /// Children each time.
    #[serde(default = "one")]
    pub count: u32,
    /// Only for `while_alive`: times a second. Without it, 30.
    pub rate: Option<f32>,
    /// Only for `while_alive`: the parent's age in seconds at which it starts.
    #[serde(default)]
    pub from: f32,
    /// Only for `while_alive`: the age at which it stops. Without it, at the parent's death.
    pub until: Option<f32>,
    /// Only for `while_alive`: children move with the parent until it dies, and their emitter's `turn` takes them round it.
    #[serde(default)]
    pub attach: bool,
    /// Only for `on_collision`: how many of a particle's first impacts count. Without it, all.
    pub limit: Option<u32>,
    /// The share of the parent's velocity that a child is born with. Without it, the child emitter's own key.
    pub inherit_velocity: Option<f32>,
    /// Whether the parent's colour multiplies the child's. Alpha is not passed on.
    #[serde(default)]
    pub inherit_color: bool,
}

fn one() -> u32 {
    1
}

impl SubEmitter {
    /// `count` children of this emitter each time, which inherit only their position.
    pub fn new(emitter: &str, count: u32) -> Self {
        Self {
            emitter: emitter.to_owned(),
            count,
            rate: None,
            from: 0.0,
            until: None,
            attach: false,
            limit: None,
            inherit_velocity: None,
            inherit_color: false,
        }
    }

    /// How much of a parent's life is in its window.
    pub(crate) fn seconds_of(&self, lifetime: f64) -> f64 {
        (self.until.map_or(lifetime, |until| lifetime.min(until.into())) - f64::from(self.from)).max(0.0)
    }

    pub(crate) fn times_a_second(&self) -> f32 {
        self.rate.unwrap_or(30.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    Death,
    Impact,
    Life,
}

impl Emitter {
    pub(crate) fn sub_emitters(&self) -> impl Iterator<Item = (Trigger, usize, &SubEmitter)> {
        [(Trigger::Death, &self.on_death), (Trigger::Impact, &self.on_collision), (Trigger::Life, &self.while_alive)]
            .into_iter()
            .flat_map(|(trigger, list)| list.iter().enumerate().map(move |(index, sub)| (trigger, index, sub)))
    }
}

impl Trigger {
    /// Where a sub-emitter stands in the scene.
    pub(super) fn key(self, emitter: usize, index: usize) -> KeyPath {
        let name = match self {
            Self::Death => "on_death",
            Self::Impact => "on_collision",
            Self::Life => "while_alive",
        };
        KeyPath::of("emitter").index(emitter).key(name).index(index)
    }
}

/// A sub-emitter, with its two emitters as indices.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Link {
    pub parent: usize,
    pub child: usize,
    pub trigger: Trigger,
    pub sub: SubEmitter,
    key: KeyPath,
}

/// One emitter in one family. An emitter with several parents is a member once for each.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub emitter: usize,
    /// The parent's place in the family, and the link from it.
    pub from: Option<(usize, usize)>,
}

pub(crate) struct Lineage {
    /// In order of parents.
    pub links: Vec<Link>,
    /// For each emitter, the most links that lead to it in a row.
    pub depths: Vec<u32>,
}

impl Lineage {
    pub fn new(scene: &Scene) -> Result<Self, Box<Problem>> {
        let mut named: HashMap<&str, Vec<usize>> = HashMap::new();
        scene.emitters.iter().enumerate().for_each(|(index, it)| named.entry(&it.name).or_default().push(index));

        let mut links = Vec::new();
        for (parent, emitter) in scene.emitters.iter().enumerate() {
            for (trigger, index, sub) in emitter.sub_emitters() {
                let key = trigger.key(parent, index).key("emitter");
                let name = sub.emitter.as_str();
                let child = match named.get(name).map(Vec::as_slice) {
                    Some(&[child]) => child,
                    Some(_) => {
                        Err(Problem::new(key.clone(), format!("several emitters are named `{name}`; rename one")))?
                    }
                    None => Err(Problem::new(key.clone(), no_emitter_named(name, named.keys().copied())))?,
                };
                links.push(Link { parent, child, trigger, sub: sub.clone(), key });
            }
        }
        let mut lineage = Self { links, depths: vec![0; scene.emitters.len()] };
        lineage.find_depths(scene)?;
        lineage.check_size(scene)?;
        Ok(lineage)
    }

    fn find_depths(&mut self, scene: &Scene) -> Result<(), Box<Problem>> {
        // The link by which each emitter got its depth.
        let mut reached_by: Vec<Option<&Link>> = vec![None; self.depths.len()];
        loop {
            let mut settled = true;
            for link in &self.links {
                if self.depths[link.child] <= self.depths[link.parent] {
                    (self.depths[link.child], settled) = (self.depths[link.parent] + 1, false);
                    reached_by[link.child] = Some(link);
                }
                if self.depths[link.child] as usize > limits::NESTING {
                    let ancestry = std::iter::successors(Some(link), |link| reached_by[link.parent]);
                    return Err(Box::new(too_deep(scene, ancestry.take(limits::NESTING + 2).collect())));
                }
            }
            if settled {
                return Ok(());
            }
        }
    }

    /// Each way of reaching an emitter takes slots of its own, and ways can multiply.
    fn check_size(&self, scene: &Scene) -> Result<(), Box<Problem>> {
        let mut ways: Vec<u64> = scene.emitters.iter().map(|emitter| emitter.copies.into()).collect();
        let mut links = self.links.iter().collect::<Vec<_>>();
        let mut total = 0;
        links.sort_by_key(|link| self.depths[link.parent]);
        for link in links {
            ways[link.child] += ways[link.parent];
            total += ways[link.parent];
            if total > limits::EMITTERS {
                let message = format!("makes over {} sub-emitters, counting each parent's copies", limits::EMITTERS);
                return Err(Box::new(Problem::new(link.key.clone(), message)));
            }
        }
        Ok(())
    }

    pub fn has_parent(&self, emitter: usize) -> bool {
        self.depths[emitter] > 0
    }

    /// `root` and all that descends from it, with parents before their children.
    pub fn family(&self, root: usize) -> Vec<Member> {
        let mut family = vec![Member { emitter: root, from: None }];
        let mut next = 0;
        while let Some(&Member { emitter, .. }) = family.get(next) {
            let first = self.links.partition_point(|link| link.parent < emitter);
            let links = (first..self.links.len()).take_while(|&link| self.links[link].parent == emitter);
            family.extend(links.map(|link| Member { emitter: self.links[link].child, from: Some((next, link)) }));
            next += 1;
        }
        family
    }
}

/// `ancestry` runs from child to parent. If it comes round to an emitter again, that is the real cause.
fn too_deep(scene: &Scene, mut ancestry: Vec<&Link>) -> Problem {
    let closes = |end: usize| (0..=end).find(|&start| ancestry[start].child == ancestry[end].parent).map(|it| it..=end);
    let cycle = (0..ancestry.len()).find_map(closes);
    let cause = match cycle {
        Some(cycle) => {
            ancestry = ancestry[cycle].to_vec();
            "sub-emitters form a cycle, which would never end".to_owned()
        }
        None => format!("sub-emitters form a cycle, or nest deeper than the limit of {}", limits::NESTING),
    };
    let emitters = ancestry.iter().rev().map(|link| link.parent).chain([ancestry[0].child]);
    let names: Vec<String> = emitters.map(|emitter| format!("`{}`", scene.emitters[emitter].name)).collect();
    Problem::new(ancestry[0].key.clone(), format!("{cause}: {}", names.join(" -> ")))
}
