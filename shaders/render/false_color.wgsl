// Colours that show how each particle is drawn. `FalseColor::PALETTE` has the same ones, for a legend.

import package::compile::geometry::meshes;
import package::render::instance::Instance;

fn in_false_color(instance: Instance, mesh: u32, level: u32, route: u32) -> Instance {
    var palette = array(0xf05050u, 0x50c860u, 0x5090ffu, 0xf0c030u, 0xc070f0u, 0x40d0d0u, 0xff9040u, 0xe0e0e0u);
    @if(by_mesh) let class_of = meshes[mesh].number;
    @if(by_level) let class_of = level;
    @if(by_path) let class_of = route;
    let color = pow(unpack4x8unorm(palette[class_of % 8]).zyx, vec3f(2.2));

    // A translucent one keeps its strength, so that a crowd does not burn out.
    var painted = instance;
    @if(opaque) let strength = 1.0;
    @if(!opaque) let strength = max(max(instance.color.r, instance.color.g), max(instance.color.b, instance.color.a));
    painted.color = vec4f(color * strength, instance.color.a);
    painted.axes.far_color = painted.color;
    return painted;
}
