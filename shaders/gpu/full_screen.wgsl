// One triangle that covers the whole target.

fn full_screen_corner(corner: u32) -> vec4f {
    return vec4f(vec2f(vec2u(corner % 2, corner / 2)) * 4.0 - 1.0, 0, 1);
}
