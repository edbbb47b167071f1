// Every picture in one texture, and the table of their cells. `src/compile/atlas/` packs them.

// Premultiplied.
@group(0) @binding(59) var atlas: texture_2d<f32>;
@group(0) @binding(56) var atlas_cells: texture_2d<u32>;
@group(0) @binding(60) var trilinear: sampler;

const CELLS_ACROSS = 4096u;

// One picture, or one frame of a flipbook.
struct Cell {
    corner: u32, // Two halves, each in 65,536ths of the atlas.
    size: vec2f, // In texels.
    texel: f32, // As a share of the atlas.
    is_clamped: vec2<bool>, // On a mesh, its edge then goes on for ever.
    // How far what it shows reaches, in a frame from -0.5 to 0.5: along +x, +y, -x and -y, and along the diagonal after each.
    sides: vec4f,
    diagonals: vec4f,
}

fn cell_at(index: u32) -> Cell {
    let row = textureLoad(atlas_cells, vec2u(index % CELLS_ACROSS, index / CELLS_ACROSS), 0);
    let sides = vec3f(vec3u(1) << ((vec3u(row.y) >> vec3u(0, 8, 16)) & vec3u(0xff)));
    let is_clamped = (vec2u(row.y >> 24) & vec2u(1, 2)) != vec2u();
    return Cell(row.x, sides.xy, 1.0 / sides.z, is_clamped, unpack4x8unorm(row.z) - 0.5, 2.0 * unpack4x8unorm(row.w) - 1.0);
}

// A cell as a fragment needs it, in shares of the atlas.
struct Window {
    corner: vec2f,
    size: vec2f,
    level: f32,
    margin: f32, // Half a texel of the coarser level that is sampled. Any nearer to the edge, a neighbour would show.
    repeats: vec2<bool>,
}

fn whole_window(cell: Cell, repeats: vec2<bool>) -> Window {
    return Window(corner_from_bits(cell.corner), cell.size * cell.texel, 0, 0.5 * cell.texel, repeats);
}

fn corner_from_bits(corner: u32) -> vec2f {
    return unpack2x16unorm(corner) * (65535.0 / 65536);
}

// Two levels cost twice the texels, so they are mixed only in the middle third of the way from one to the next. That
// goes in steps that survive packing, so that the margin is for the same level.
fn eased_level(level: f32) -> f32 {
    return floor(level) + round(16.0 * saturate(3.0 * fract(level) - 1.0)) / 16.0;
}

fn at_level(window: Window, level: f32) -> Window {
    return Window(window.corner, window.size, level, window.margin * exp2(ceil(level)), window.repeats);
}

fn sample_at(window: Window, uv: vec2f) -> vec4f {
    @if(!details) return sample_within(window, uv);
    @if(details) {
        let own = select(uv, fract(uv), window.repeats);
        var texel = sample_within(window, own);
        // The sampler cannot filter across the seam of a picture that repeats, since that is only a part of the atlas.
        let beyond = select(vec2f(), saturate(0.5 - 0.5 * min(own, 1.0 - own) * window.size / window.margin), window.repeats);
        if any(beyond > vec2f()) {
            let other = 1.0 - round(own);
            let other_row = mix(sample_within(window, vec2f(own.x, other.y)), sample_within(window, other), beyond.x);
            texel = mix(mix(texel, sample_within(window, vec2f(other.x, own.y)), beyond.x), other_row, beyond.y);
        }
        return texel;
    }
}

fn sample_within(window: Window, uv: vec2f) -> vec4f {
    let place = clamp(uv * window.size, vec2f(window.margin), window.size - window.margin);
    return textureSampleLevel(atlas, trilinear, window.corner + place, window.level);
}

// What one pixel covers of a surface that does not face the camera: a row of round spots.
struct Footprint {
    level: f32, // Of one spot.
    span: vec2f, // In uv, from the first spot to the last.
    spots: u32,
}

// `window` is at level 0. `slopes` has the change in uv for a pixel across, and for a pixel down.
fn footprint_in(window: Window, slopes: mat2x2f) -> Footprint {
    const MOST_SPOTS = 8.0;

    let texels = window.size * (0.5 / window.margin);
    let across = slopes[0] * texels;
    let down = slopes[1] * texels;
    let longer = select(across, down, dot(down, down) > dot(across, across));
    let long = max(length(longer), 1e-9);
    let short = abs(determinant(mat2x2f(across, down))) / long;
    let width = clamp(max(short, long / MOST_SPOTS), 1.0, min(texels.x, texels.y));
    // Past the cell's own size there is nothing more to take in.
    let extra = clamp(long - width, 0.0, length(texels * longer) / long);
    return Footprint(log2(width), longer / texels * (extra / long), u32(min(ceil(extra / width + 0.9), MOST_SPOTS)));
}

// An anisotropic sampler would take these same samples, but could not keep each one inside the cell.
fn sample_footprint(window: Window, uv: vec2f, footprint: Footprint) -> vec4f {
    let spot = at_level(window, footprint.level);
    let step = footprint.span / max(f32(footprint.spots) - 1.0, 1.0);
    var place = uv - step * (0.5 * f32(footprint.spots - 1));
    var sum = vec4f();
    for (var left = footprint.spots; left > 0; left--) {
        sum += sample_at(spot, place);
        place += step;
    }
    return sum / f32(footprint.spots);
}
