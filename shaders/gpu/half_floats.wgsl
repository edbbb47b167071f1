// Colours are kept in 16-bit floats.

const BRIGHTEST = 65504.0;

fn pack_halves(numbers: vec4f) -> vec2u {
    return vec2u(pack2x16float(numbers.xy), pack2x16float(numbers.zw));
}

fn unpack_halves(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

// The top halves of two floats: 8 significant bits each. A shift and a mask unpack them, which lavapipe does far
// faster than it converts half floats.
fn pack_bfloats(numbers: vec2f) -> u32 {
    let rounded = (bitcast<vec2u>(numbers) + 0x8000) >> vec2u(16);
    return rounded.x | (rounded.y << 16);
}

fn unpack_bfloats(word: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(word << 16, word & 0xffff0000));
}

// Whether they are finite, and far from overflowing. By the bits, because a compiler may assume that no float is NaN.
fn is_modest(numbers: vec4f) -> bool {
    return all((bitcast<vec4u>(numbers) & vec4u(0x7fffffff)) <= vec4u(bitcast<u32>(1e15f)));
}
