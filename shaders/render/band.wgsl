// One straight piece of a trail or a ribbon.

import package::compile::tables::tables;
import package::compile::traits::{LIT, has};
import package::render::appearance::{add_details, premultiply};
import package::render::instance::{Axes, Instance};
import package::storage::particle::{Identity, Life};

// `color` is that of its near end, with straight alpha.
fn band_instance(particle: Identity, life: Life, middle: vec3f, width: f32, color: vec4f, axes: Axes) -> Instance {
    var instance: Instance;
    instance.position = middle;
    instance.size = width;
    instance.color = premultiply(particle, color);
    instance.scale = vec3f(1);
    instance.lit = has(particle.emitter, LIT);
    instance.material = tables.emitters[particle.emitter].trail_material;
    instance.seed = particle.hash & 0xff;
    @if(details) add_details(&instance, particle, life);
    instance.has_axes = true;
    instance.axes = axes;
    return instance;
}
