// Colours are kept in 16-bit floats.

const BRIGHTEST = 65504.0;

fn pack_halves(numbers: vec4f) -> vec2u {
    return vec2u(pack2x16float(numbers.xy), pack2x16float(numbers.zw));
}

fn unpack_halves(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

// Whether they are finite, and far from overflowing. By the bits, because a compiler may assume that no float is NaN.
fn is_modest(numbers: vec4f) -> bool {
    return all((bitcast<vec4u>(numbers) & vec4u(0x7fffffff)) <= vec4u(bitcast<u32>(1e15f)));
}
