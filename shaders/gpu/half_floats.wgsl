// Colours are kept in 16-bit floats.

const BRIGHTEST = 65504.0;

fn pack_halves(numbers: vec4f) -> vec2u {
    return vec2u(pack2x16float(numbers.xy), pack2x16float(numbers.zw));
}

fn unpack_halves(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}
