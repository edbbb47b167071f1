//! An item's keys, grouped by what they are for.

use crate::window::items::List;

pub struct Group {
    pub title: &'static str,
    /// They show even where the file leaves them out.
    pub common: &'static [&'static str],
    pub others: &'static [&'static str],
}

impl Group {
    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.common.iter().chain(self.others).copied()
    }
}

/// The outline has controls of its own for these.
pub const IN_THE_OUTLINE: [&str; 2] = ["name", "enabled"];

const PATH: Group =
    Group { title: "Path", common: &[], others: &["path", "path_loop", "path_smooth", "path_ease", "turn"] };
const TIMING: Group = Group { title: "Timing", common: &[], others: &["start", "duration"] };

const OF_AN_EMITTER: &[Group] = &[
    Group {
        title: "Birth",
        common: &["rate", "bursts", "lifetime"],
        others: &["start", "duration", "rate_by_distance", "capacity"],
    },
    Group {
        title: "Place",
        common: &["position", "shape"],
        others: &["rotation", "follow", "copies", "copy_spacing", "copy_turn"],
    },
    Group {
        title: "Motion",
        common: &["direction", "spread", "speed"],
        others: &["inherit_velocity", "space", "collision_radius", "target"],
    },
    Group {
        title: "Look",
        common: &["size", "color", "blend", "sprite", "mesh"],
        others: &["mesh_weights", "softness", "emission"],
    },
    Group {
        title: "Orientation",
        common: &[],
        others: &["orientation", "axis", "stretch", "spin", "angle", "scale", "pivot"],
    },
    Group {
        title: "Texture",
        common: &[],
        others: &["flipbook", "motion_vectors", "tiling", "scroll", "dissolve", "cutout", "filter", "premultiplied"],
    },
    Group {
        title: "Light",
        common: &[],
        others: &["light", "shading", "roughness", "metalness", "six_way", "normal_map", "rim"],
    },
    Group { title: "Trails", common: &[], others: &["trail", "ribbon"] },
    Group { title: "Children", common: &[], others: &["on_death", "on_collision", "while_alive"] },
    PATH,
    Group { title: "Blending", common: &[], others: &["distortion", "decal", "sort_bias", "antialias"] },
    Group { title: "Neighbours", common: &[], others: &["flock", "liquid", "neighbor_radius", "group"] },
    Group { title: "Code", common: &[], others: &["wgsl", "textures", "events"] },
];

const OF_A_COLLIDER: &[Group] = &[
    Group { title: "Impact", common: &["restitution", "friction", "kill"], others: &["emitters"] },
    Group { title: "Look", common: &["color"], others: &["surface", "holdout", "roughness", "metalness", "emission"] },
    TIMING,
    PATH,
];

/// Keys that are in none of them come first, and always show.
pub fn groups_of(list: List) -> &'static [Group] {
    match list {
        List::Emitter => OF_AN_EMITTER,
        List::Force => &[TIMING, PATH],
        List::Collider => OF_A_COLLIDER,
        List::Light => &[],
    }
}
