//! Finds things that are allowed, but probably not meant.

use super::{Blend, Color, Emitter, KeyPath, Problem, Scene, population};

/// More would bury the first ones.
const MOST_WARNINGS: usize = 20;

impl Scene {
    /// The likely slips in a valid scene.
    pub fn warnings(&self) -> Vec<Problem> {
        let mut warnings = Vec::new();
        if self.emitters.is_empty() {
            warnings.push(Problem::new(KeyPath::default(), "there is no [[emitter]], so the picture is empty"));
        }
        warnings.extend(written_in_bytes(&self.background).map(|slip| Problem::new(KeyPath::of("background"), slip)));
        let slips = self.emitters.iter().enumerate().flat_map(|(index, emitter)| {
            let at = KeyPath::of("emitter").index(index);
            slips(emitter, self.step_rate).into_iter().map(move |(key, slip)| Problem::new(at.key(key), slip))
        });
        warnings.extend(slips.take(MOST_WARNINGS));
        warnings
    }
}

fn slips(emitter: &Emitter, step_rate: f64) -> Vec<(&'static str, String)> {
    let mut slips = Vec::new();
    let mut warn = |likely: bool, key, slip: &str| slips.extend(likely.then(|| (key, slip.to_owned())));
    let opaque = emitter.blend == Blend::Opaque;
    let births = population::births_within_a_life(emitter, step_rate);

    warn(births == 0.0, "rate", "nothing is ever born here; give a rate or a burst");
    warn(emitter.size.largest(|&size| size) == 0.0, "size", "these particles have no size, so they are invisible");
    warn(
        !opaque && emitter.color.largest(|color| color.0.w) == 0.0,
        "color",
        "alpha is always 0, so these particles are invisible",
    );
    warn(
        opaque && emitter.color.all().any(|color| color.0.w < 1.0),
        "color",
        "alpha has no effect on opaque particles; set blend = \"alpha\" or \"add\"",
    );
    // The count of births has a margin, which a capacity may go without.
    let needed = births - population::margin(emitter, step_rate);
    warn(
        emitter.capacity.is_some_and(|capacity| (capacity as f64) < needed.floor()),
        "capacity",
        &format!("{needed:.0} are born within one lifetime, so new particles will replace live ones"),
    );
    slips.extend(emitter.color.all().find_map(written_in_bytes).map(|slip| ("color", slip)));
    slips
}

fn written_in_bytes(color: &Color) -> Option<String> {
    let rgb = color.0.truncate();
    let likely = rgb == rgb.round() && (64.0..=255.0).contains(&rgb.max_element());
    let [red, green, blue] = rgb.to_array().map(|channel| channel as u8);
    likely.then(|| {
        format!("numbers are linear light, where 1 is full brightness; for 0 to 255, write \"#{red:02x}{green:02x}{blue:02x}\"")
    })
}
