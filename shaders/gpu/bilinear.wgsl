// Bilinear weights, for shaders that read or write four texels by themselves.

// Of one of the four texels round `place`, in rows from the top left. Their centres are at whole numbers.
fn bilinear_share(place: vec2f, corner: i32) -> f32 {
    let shares = select(1.0 - fract(place), fract(place), vec2(corner % 2 == 1, corner >= 2));
    return shares.x * shares.y;
}
