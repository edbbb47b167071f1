// Rotations as unit quaternions, and poses: a scale, then a rotation, then a move.

struct Pose {
    rotation: vec4f,
    position: vec3f,
    scale: f32,
}

const NO_ROTATION = vec4f(0, 0, 0, 1);
const NO_POSE = Pose(NO_ROTATION, vec3f(), 1);

fn rotation_about(axis: vec3f, radians: f32) -> vec4f {
    return vec4f(axis * sin(0.5 * radians), cos(0.5 * radians));
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

fn rotate_back(rotation: vec4f, vector: vec3f) -> vec3f {
    return rotate(vec4f(-rotation.xyz, rotation.w), vector);
}

fn combine(outer: vec4f, inner: vec4f) -> vec4f {
    let axis = outer.w * inner.xyz + inner.w * outer.xyz + cross(outer.xyz, inner.xyz);
    return vec4f(axis, outer.w * inner.w - dot(outer.xyz, inner.xyz));
}

fn pose_vector(pose: Pose, vector: vec3f) -> vec3f {
    return rotate(pose.rotation, vector) * pose.scale;
}

fn pose_point(pose: Pose, point: vec3f) -> vec3f {
    return pose.position + pose_vector(pose, point);
}

fn compose(outer: Pose, inner: Pose) -> Pose {
    return Pose(combine(outer.rotation, inner.rotation), pose_point(outer, inner.position), outer.scale * inner.scale);
}

fn undo(pose: Pose) -> Pose {
    let rotation = vec4f(-pose.rotation.xyz, pose.rotation.w);
    return Pose(rotation, -rotate(rotation, pose.position) / pose.scale, 1.0 / pose.scale);
}

fn are_same(a: Pose, b: Pose) -> bool {
    return all(a.rotation == b.rotation) && all(a.position == b.position) && a.scale == b.scale;
}

// What takes one pose to another. It is exact when they are the same, so that rounding cannot creep.
fn change(before: Pose, after: Pose) -> Pose {
    if are_same(before, after) {
        return NO_POSE;
    }
    return compose(after, undo(before));
}

fn blend_poses(a: Pose, b: Pose, share: f32) -> Pose {
    if are_same(a, b) {
        return a;
    }
    let nearer = select(b.rotation, -b.rotation, dot(a.rotation, b.rotation) < 0.0);
    let position = a.position + (b.position - a.position) * share;
    return Pose(normalize(mix(a.rotation, nearer, share)), position, a.scale * pow(b.scale / a.scale, share));
}
