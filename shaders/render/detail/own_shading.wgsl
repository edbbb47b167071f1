// Hands one pixel of a particle to its emitter's own `shade`, and takes a colour back.

import package::compile::details::details_at;
import package::gpu::half_floats::is_modest;
import package::gpu::random::scramble;
import package::render::camera::camera;
import package::render::detail::fragment::Fragment;
import package::render::detail::sampling::{prepare_sampling, straightened};
import package::render::instance::Instance;
import package::render::paint::PaintPoint;
import package::render::shading::SurfacePoint;
import package::simulate::custom::helpers::{Moment, allow_turns, prepare_helpers};
import package::generated::programs::run_shade;

const SHADE_TURNS = 256u;

// Both colours are premultiplied. `point` is as its texture has it.
fn shade_by_program(instance: Instance, color: vec4f, point: PaintPoint, surface: SurfacePoint) -> vec4f {
    let inputs = instance.program;
    let life = instance.life;
    let pixel_hash = scramble(u32(point.pixel.x) + (u32(point.pixel.y) << 16));
    let hash = scramble(pixel_hash + bitcast<u32>(life.seed) + scramble(inputs.step));
    prepare_helpers(Moment(inputs.step, inputs.step_seconds, inputs.rewind), hash, inputs.first_parameter);
    allow_turns(SHADE_TURNS);
    prepare_sampling(instance.material, point.slopes);

    let custom = vec4f(inputs.custom[0], inputs.custom[1], inputs.custom[2], inputs.custom[3]);
    let fragment = Fragment(
        straightened(color), point.uv, life.age, life.lifetime, life.seed,
        surface.position + camera.anchor, surface.normal, normalize(surface.toward_eye), custom,
    );
    let shaded = run_shade(details_at(instance.material).program, fragment);
    if !is_modest(shaded) {
        return vec4f();
    }
    return vec4f(max(shaded.rgb, vec3f()), 1) * saturate(shaded.a);
}
