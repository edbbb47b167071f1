//! Occlusion culling saves draws, and never changes the picture.

use pavesa::{Raster, glam::Vec3};

use crate::harness::{Gpu, plain_scene};

#[test]
fn culled_and_unculled_pictures_agree_across_camera_cuts() {
    let text =
        "prewarm = 2\n[[emitter]]\nrate = 6000\nshape = { type = 'ball', radius = 5 }\nsize = { min = 0.2, max = 1.2 }
        mesh = ['icosahedron', 'cube', 'quad']\nspin = 100\ncolor = { min = '#f31', max = '#3af' }";
    let scene = plain_scene(text);
    for (gpu, raster) in
        [(Gpu::fast(), Raster::Hardware), (Gpu::baseline(), Raster::Hardware), (Gpu::fast(), Raster::Auto)]
    {
        let [mut culled, mut whole] = [(); 2].map(|()| gpu.stage(&scene, [301, 203], raster));
        whole.view.options.occlusion_culling = false;
        let (front, back, inside) = (Vec3::Z * 10.0, Vec3::new(3.0, 2.0, -9.0), Vec3::X * 5.5);
        for (frame, position) in [front, front, back, back, inside, inside].into_iter().enumerate() {
            (culled.viewpoint.position, whole.viewpoint.position) = (position, position);
            let (ours, theirs) = (culled.frame(0.02), whole.frame(0.02));
            // Only where two surfaces have the very same depth may the order of drawing show.
            assert!(ours.pixels().zip(theirs.pixels()).filter(|(a, b)| a != b).count() <= 2, "frame {frame}");

            let late: u32 = culled.draws().iter().filter(|draw| draw.late).map(|draw| draw.args.instance_count).sum();
            match frame {
                1 => assert!(
                    culled.instances() * 2 < whole.instances(),
                    "{} of {}",
                    culled.instances(),
                    whole.instances()
                ),
                2 => assert!(late > 50, "{late} after the cut"),
                _ => {}
            }
        }
    }
}

#[test]
fn translucent_particles_behind_a_wall_are_culled_with_or_without_msaa() {
    let text = "[[emitter]]\nbursts = [{ count = 1 }]\nsize = 12\nposition = [-4, 0, 2]\ncolor = '#f00'\nspin = 1
        [[emitter]]\nbursts = [{ count = 20000 }]\nshape = { type = 'ball', radius = 6 }\nsize = { min = 0.02, max = 0.4 }
        blend = 'alpha'\nantialias = true";
    for (gpu, msaa) in [(Gpu::baseline(), 1), (Gpu::fast(), 4)] {
        let mut scene = plain_scene(text);
        scene.post.msaa = msaa;
        let mut stage = gpu.stage(&scene, [200, 150], Raster::Hardware);
        let culled = stage.frame(0.0);
        let drawn = stage.instances();
        stage.view.options.occlusion_culling = false;
        assert!(stage.frame(0.0) == culled);
        assert!(drawn * 3 < stage.instances() * 2, "{drawn} of {}", stage.instances());
    }
}
