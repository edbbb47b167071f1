//! A glTF file's nodes and animations, as a rig.

use glam::{DMat4, DQuat, DVec3, DVec4};
use serde::Deserialize;
use serde_json::Value as Json;

use super::{
    data::Data,
    schema::{self, Node, item},
};
use crate::assets::mesh::{
    formats::Parsed,
    rig::{Bone, Clip, Interpolation, Property, Skeleton, Track},
};

pub fn skeleton(nodes: &[Node]) -> Parsed<Skeleton> {
    const NO_TREE: &str = "its nodes do not form a tree";

    let bone = |node: &Node| Bone {
        parent: None,
        matrix: node.matrix.as_ref().map_or(DMat4::IDENTITY, DMat4::from_cols_array),
        translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
        rotation: node.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
        scale: node.scale.map_or(DVec3::ONE, DVec3::from),
    };
    let mut bones: Vec<Bone> = nodes.iter().map(bone).collect();
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            item(nodes, child, "node")?;
            if bones[child].parent.replace(parent).is_some() {
                return Err(NO_TREE.into());
            }
        }
    }
    let mut order: Vec<usize> = (0..nodes.len()).filter(|&index| bones[index].parent.is_none()).collect();
    let mut next = 0;
    while let Some(&parent) = order.get(next) {
        order.extend(&nodes[parent].children);
        next += 1;
    }
    if order.len() < nodes.len() { Err(NO_TREE.into()) } else { Ok(Skeleton { bones, order }) }
}

/// One with no name is called by its number.
pub fn clip(data: &mut Data, index: usize, json: &Json, warnings: &mut Vec<String>) -> Parsed<Clip> {
    let animation = schema::Animation::deserialize(json)?;
    let name = animation.name.filter(|name| !name.is_empty()).unwrap_or_else(|| index.to_string());
    if animation.channels.iter().any(|channel| channel.target.path == "weights") {
        warnings.push(format!("the morphing in its animation `{name}` is left out"));
    }
    let mut tracks = Vec::new();
    for channel in &animation.channels {
        let (property, width) = match channel.target.path.as_str() {
            "translation" => (Property::Translation, 3),
            "rotation" => (Property::Rotation, 4),
            "scale" => (Property::Scale, 3),
            _ => continue,
        };
        let Some(bone) = channel.target.node else { continue };
        item(&data.document.nodes, bone, "node")?;
        let keys = item(&animation.samplers, channel.sampler, "sampler")?;
        let (interpolation, values_a_key) = match keys.interpolation.as_deref() {
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
            _ => (Interpolation::Linear, 1),
        };
        let times: Vec<f64> = data.rows(keys.input, 1..=1)?.iter().map(|[time]| time).collect();
        let values: Vec<DVec4> = data.rows(keys.output, width..=width)?.iter().map(DVec4::from_array).collect();
        let are_finite = times.iter().all(|time| time.is_finite()) && values.iter().all(|value| value.is_finite());
        if times.is_empty() || !are_finite || !times.is_sorted() || values.len() != values_a_key * times.len() {
            return Err("its keys are not one finite value for each time, in order".into());
        }
        tracks.push(Track { bone, property, interpolation, times, values });
    }
    Ok(Clip::new(name, tracks))
}
