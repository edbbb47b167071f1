// Picks the point lights that matter most to a view.

import package::compile::tables::tables;
import package::compile::traits::{SHINES, has};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::gpu::random::{FOR_LIGHT, random};
import package::gpu::sort::{DROPPED, Pairs};
import package::render::appearance::motion_to_draw;
import package::render::camera::camera;
import package::render::choice::{is_chosen, tinted};
import package::render::light::points::{EVERY_WAY, FULL_LIGHTS, KEPT_LIGHTS, PointLight};
import package::storage::particle::{Identity, color_of, identify, life_of, whole_value_of};
import package::storage::rings::rings;

// Where this source's lights lie among the pairs.
struct Candidates {
    first: u32,
    @size(12) count: u32,
}

@group(0) @binding(80) var<uniform> candidates: Candidates;
@group(0) @binding(81) var<storage, read_write> ranked: Pairs;
@group(0) @binding(82) var<storage> scene_lights: array<PointLight>;
@group(0) @binding(83) var kept_lights: texture_storage_2d<rgba32float, write>;

fn particle_light(particle: Identity) -> PointLight {
    if !has(particle.emitter, SHINES) || !is_chosen(particle.ring) {
        return PointLight();
    }
    let life = life_of(particle);
    if !life.alive {
        return PointLight();
    }
    let emitter = &tables.emitters[particle.emitter];
    let motion = motion_to_draw(particle);
    let chances = vec4f(random(particle.hash, FOR_LIGHT));
    let intensity = whole_value_of(particle, emitter.light_intensity, chances, life, motion.velocity).x;
    let radius = whole_value_of(particle, emitter.light_radius, chances, life, motion.velocity).x;
    let color = tinted(particle, color_of(particle, life, motion.velocity));
    // A larger effect looks the same from as much farther away.
    let scale = rings[particle.ring].effect.scale;
    return PointLight(motion.position, radius * scale, color.rgb * (color.a * intensity * scale * scale), 1, EVERY_WAY);
}

// `favor` is from 0 to 1, and stays the same all its life. It sets lights that are alike so far apart that they seldom
// change places.
fn weigh_light(index: u32, light: PointLight, favor: f32) {
    let point = vec4f(light.position, 1);
    var outside = 0.0;
    for (var plane = 0; plane < 6; plane++) {
        outside = max(outside, -dot(camera.planes[plane], point));
    }
    // Smoke that is in view is lit from points a little outside it.
    let in_view = saturate(2.0 - outside / light.radius);
    let w = (camera.clip_from_world * point).w;
    let on_screen = light.radius / (w * w + light.radius * light.radius);
    let weight = dot(light.color, vec3f(0.25, 0.6, 0.15)) * on_screen * in_view * exp2(favor);
    let key = select(DROPPED, 0x7fffffff - bitcast<u32>(weight), light.radius > 0.0 && weight > 0.0);
    ranked.list[candidates.first + index] = vec2u(key, candidates.first + index);
}

// Which of this source's lights has a rank. It is past their count if none has.
fn candidate_at(rank: u32) -> u32 {
    if rank >= min(ranked.count, KEPT_LIGHTS) {
        return candidates.count;
    }
    return ranked.list[rank].y - candidates.first;
}

fn keep_light(rank: u32, light: PointLight) {
    let share = saturate(f32(KEPT_LIGHTS - rank) / f32(KEPT_LIGHTS - FULL_LIGHTS));
    textureStore(kept_lights, vec2u(rank, 0), vec4f(light.position, light.radius));
    textureStore(kept_lights, vec2u(rank, 1), vec4f(light.color * share, light.on_the_host));
    textureStore(kept_lights, vec2u(rank, 2), light.cone);
}

@compute @workgroup_size(THREADS)
fn weigh_scene_lights(@builtin(global_invocation_id) id: vec3u) {
    if id.x < candidates.count {
        weigh_light(id.x, scene_lights[id.x], 1);
    }
}

@compute @workgroup_size(THREADS)
fn weigh_particles(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let slot = item_of(thread, groups);
    if slot < candidates.count {
        let particle = identify(slot);
        weigh_light(slot, particle_light(particle), random(particle.hash, FOR_LIGHT + 1));
    }
}

@compute @workgroup_size(THREADS)
fn fetch_scene_lights(@builtin(global_invocation_id) id: vec3u) {
    if candidate_at(id.x) < candidates.count {
        keep_light(id.x, scene_lights[candidate_at(id.x)]);
    }
}

@compute @workgroup_size(THREADS)
fn fetch_particles(@builtin(global_invocation_id) id: vec3u) {
    if candidate_at(id.x) < candidates.count {
        keep_light(id.x, particle_light(identify(candidate_at(id.x))));
    }
}
