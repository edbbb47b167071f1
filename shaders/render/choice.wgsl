// Which effects a view draws, in what tint, and how many of their distant particles.

import package::compile::traits::{RIBBON, SCENERY, has, has_more};
import package::gpu::random::{FOR_THINNING, random};
import package::render::camera::{camera, in_frustum};
import package::render::instance::Instance;
import package::storage::particle::Identity;
import package::storage::rings::rings;

// Before any of its particle's state is read.
fn is_chosen(ring: u32) -> bool {
    @if(!dynamic) return (camera.choice.layers & 1) != 0;
    @if(dynamic) return (rings[ring].presence.layers & camera.choice.layers) != 0;
}

fn may_be_in_view(ring: u32) -> bool {
    @if(!dynamic) return is_chosen(ring);
    @if(dynamic) {
        let bounds = rings[ring].presence.bounds;
        return is_chosen(ring) && in_frustum(bounds.xyz - camera.anchor, bounds.w);
    }
}

fn tinted(particle: Identity, color: vec4f) -> vec4f {
    @if(!dynamic) return color;
    @if(dynamic && opaque) return color * vec4f(rings[particle.ring].presence.tint.rgb, 1);
    @if(dynamic && !opaque) return color * rings[particle.ring].presence.tint;
}

// `particle` is a segment's owner, so that a trail goes with it.
fn thin_out(instance: ptr<function, Instance>, particle: Identity) {
    // Of the share that is kept.
    const FADE = 0.2;

    if has(particle.emitter, SCENERY) || has_more(particle.emitter, RIBBON) {
        return;
    }
    let thinning = camera.choice.thinning;
    let kept = mix(1.0, thinning.z, saturate((distance(instance.position, camera.choice.viewer) - thinning.x) * thinning.y));
    let fade = max(FADE * min(kept, 1.0 - kept), 1e-6);
    let share = saturate((kept - random(particle.hash, FOR_THINNING)) / fade + 0.5);
    @if(opaque) { instance.size *= share; }
    @if(!opaque) {
        instance.size *= ceil(share);
        instance.color *= share;
        instance.axes.far_color *= share;
    }
}
