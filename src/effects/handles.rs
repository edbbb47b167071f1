//! What a host holds to name an effect.

use std::{
    cmp::Ordering,
    hash::{Hash, Hasher},
    sync::atomic::{self, AtomicU32},
};

/// A scene that is loaded, and can be spawned any number of times. Only the system that loaded it accepts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    pub(super) index: usize,
    pub(super) serial: u32,
    pub(super) issuer: Issuer,
}

impl Effect {
    /// The scene that the system was made with.
    pub const SCENE: Self = Self { index: 0, serial: 0, issuer: Issuer::ANY };
}

/// One effect that is playing. A handle is never used again for another, and only the system that gave it accepts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle {
    pub(super) serial: u64,
    pub(super) index: u32,
    pub(super) issuer: Issuer,
}

impl Handle {
    /// The scene that the system was made with.
    pub const SCENE: Self = Self { serial: 0, index: 0, issuer: Issuer::ANY };
}

/// Which system an effect or a handle is from.
///
/// All issuers compare equal, so that two systems that are given the same calls read back equal particles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Issuer(u32);

impl Issuer {
    const ANY: Self = Self(0);

    pub fn unique() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);

        Self(NEXT.fetch_add(1, atomic::Ordering::Relaxed))
    }

    pub fn accepts(self, other: Self) -> bool {
        other.0 == self.0 || other.0 == Self::ANY.0
    }
}

impl PartialEq for Issuer {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Issuer {}

impl PartialOrd for Issuer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Issuer {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for Issuer {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
