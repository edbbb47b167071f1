//! Scenes that were saved with version 0.1.0, and what that version made of them. Never edit the files.

use pavesa::Scene;

use crate::harness::*;

/// Each with its emitters, counting copies, and its particles at the peak.
const SCENES: [(&str, u32, f64); 4] = [
    (include_str!("../released/fountain.toml"), 23, 882_000.0),
    (include_str!("../released/campfire.toml"), 20, 821.0),
    (include_str!("../released/attractor.toml"), 7, 1_015_000.0),
    (include_str!("../released/fireworks.toml"), 8, 25_779.0),
];

#[test]
fn they_open_whole_and_can_be_written_again() {
    for (text, emitters, peak) in SCENES {
        let loaded = Scene::from_toml(text, "released").unwrap();
        let scene = loaded.scene;
        assert_eq!(loaded.warnings, []);
        assert_eq!(
            (scene.emitters.iter().map(|it| it.copies).sum::<u32>(), scene.peak_particles().round()),
            (emitters, peak)
        );
        assert!(Scene::from_toml(&scene.to_toml().unwrap(), "written").unwrap().scene == scene);
    }
}

#[test]
fn they_give_the_particles_that_they_did() {
    // From `--particles 300 --time 0.5 --dump`: the count, the mean height and the mean size.
    let dumped = [(306, 1.87159, 0.0134444), (314, 0.561464, 0.19356), (301, 0.779137, 0.0036)];
    let gpu = Gpu::fast();
    for ((text, ..), (count, height, size)) in SCENES.into_iter().zip(dumped) {
        let mut scene = scene(text);
        scene.scale_to(300);
        let particles = gpu.particles(&scene, 0.5);
        assert_eq!(particles.len(), count);
        assert_near(particles.iter().map(|it| it.position.y).sum::<f32>() / count as f32, height, 0.02);
        assert_near(particles.iter().map(|it| it.size).sum::<f32>() / count as f32, size, 1e-5);
    }
}
