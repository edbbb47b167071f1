//! Estimates when a scene has most particles alive, and how many.

use super::{
    Scene,
    flow::Flow,
    lineage::{Member, Trigger},
    population::Census,
};

impl Scene {
    /// About how many particles are alive when there are most, or 0 if the scene is not valid.
    ///
    /// It cannot foresee collisions: it takes each particle to live out its lifetime, and guesses at its impacts.
    pub fn peak_particles(&self) -> f64 {
        self.peak().alive
    }

    /// Scales rates, bursts and explicit capacities so that about `count` are alive at the peak.
    ///
    /// A liquid keeps its volume, so its particles get larger or smaller.
    pub fn scale_to(&mut self, count: u64) {
        let (peak, Ok(census)) = (self.peak_particles(), Census::new(self)) else { return };
        if peak == 0.0 {
            return;
        }
        let factor = count as f64 / peak;
        let scale = |count: u64| ((count as f64 * factor).round() as u64).max(count.min(1));
        for (index, emitter) in self.emitters.iter_mut().enumerate() {
            emitter.rate = Some(emitter.births_per_second(census.lineage.has_parent(index)) * factor);
            emitter.rate_by_distance *= factor;
            emitter.capacity = emitter.capacity.map(scale);
            for burst in &mut emitter.bursts {
                burst.count = scale(burst.count);
            }
            if let Some(liquid) = &mut emitter.liquid {
                let width = factor.cbrt().recip() as f32;
                liquid.spacing = liquid.spacing.map(|spacing| spacing * width);
                if let Some(foam) = &mut liquid.foam {
                    foam.capacity = foam.capacity.map(scale);
                    foam.size = foam.size.map(|size| size * width);
                }
                emitter.size.scale(width);
            }
        }
        // A handful of parents cannot be scaled finely, so the sizes of their broods make up the difference.
        let shortfall = count as f64 / self.peak_particles();
        let heads = self.emitters.iter_mut().enumerate().filter(|(index, _)| !census.lineage.has_parent(*index));
        for (_, emitter) in heads.filter(|_| shortfall.is_finite() && !(0.9..1.1).contains(&shortfall)) {
            for sub in
                [&mut emitter.on_death, &mut emitter.on_collision, &mut emitter.while_alive].into_iter().flatten()
            {
                sub.count = (f64::from(sub.count) * shortfall).round().clamp(1.0, 1e9) as u32;
            }
        }
    }

    /// A time at which the scene has something to show: its streams have filled, or its biggest burst has spread.
    pub fn showcase_time(&self) -> f64 {
        (self.peak().worth_seeing - self.prewarm).max(0.0)
    }

    /// For a one-shot effect, the time by which its last particle is gone. `None` if births never end, or it loops.
    ///
    /// Particles that last for over a quarter of an hour count as scenery, and are not waited for.
    pub fn end_time(&self) -> Option<f64> {
        const LONGEST_WAIT: f64 = 900.0;

        if self.loop_seconds.is_some() || self.validate().is_err() {
            return None;
        }
        let scene = self.with_lifetimes_scaled();
        let census = Census::new(&scene).ok()?;
        let heads = (0..scene.emitters.len()).filter(|&it| scene.emitters[it].enabled && !census.births[it].is_empty());
        let ends = heads.filter_map(|head| {
            let memory = census.memory(&scene, &census.lineage.family(head));
            (memory < LONGEST_WAIT).then(|| census.births[head].last() + memory - scene.prewarm)
        });
        ends.reduce(f64::max).filter(|&end| end.is_finite() && end > 0.0)
    }

    fn peak(&self) -> Moment {
        if self.validate().is_ok() { self.with_lifetimes_scaled().peak_as_it_is() } else { Moment::default() }
    }

    fn peak_as_it_is(&self) -> Moment {
        // Each try looks at every cohort, so a long list of them is sampled.
        const MOST_SAMPLES: usize = 200_000;

        let Ok(census) = Census::new(self) else { return Moment::default() };
        let heads =
            (0..self.emitters.len()).filter(|&head| self.emitters[head].enabled && !census.births[head].is_empty());
        let cohorts: Vec<Cohort> = heads.flat_map(|head| self.cohorts(&census, head)).collect();
        let mut tries: Vec<(f64, f64)> =
            cohorts.iter().flat_map(|cohort| self.moments_to_try(&census, cohort)).collect();
        tries.sort_by(|a, b| a.0.total_cmp(&b.0));
        tries.dedup_by_key(|(time, _)| *time);

        let stride = (tries.len() * cohorts.len()).div_ceil(MOST_SAMPLES).max(tries.len().div_ceil(512)).max(1);
        let moments = tries.iter().step_by(stride).chain(tries.last()).map(|&(time, worth_seeing)| Moment {
            alive: cohorts.iter().map(|cohort| self.alive_at(&census, cohort, time)).sum(),
            worth_seeing,
        });
        moments.fold(Moment::default(), |best, next| if next.alive > best.alive * 1.001 { next } else { best })
    }

    fn cohorts(&self, census: &Census, head: usize) -> Vec<Cohort> {
        let mut cohorts: Vec<Cohort> = Vec::new();
        for Member { emitter, from } in census.lineage.family(head) {
            let Some((parent, link)) = from else {
                cohorts.push(Cohort { head, emitter, each: 1.0, soonest: 0.0, latest: 0.0 });
                continue;
            };
            let parent = cohorts[parent];
            let link = &census.lineage.links[link];
            let life = self.emitters[parent.emitter].lifetimes();
            let (events, soonest, latest) = match link.trigger {
                Trigger::Death => (1.0, life.shortest, life.longest),
                Trigger::Impact => {
                    let parent = &self.emitters[parent.emitter];
                    let most = link.impacts_in_a_life(parent, self.colliders_on(parent));
                    (most.min(1.0).midpoint(most), 0.0, life.mean)
                }
                Trigger::Life => {
                    let seconds = link.sub.seconds_of(life.mean);
                    let start = f64::from(link.sub.from);
                    (seconds * f64::from(link.sub.times_a_second()), start, start + seconds)
                }
            };
            let each = parent.each * events * f64::from(link.sub.count) * f64::from(self.emitters[emitter].enabled);
            cohorts.push(Cohort {
                head,
                emitter,
                each,
                soonest: parent.soonest + soonest,
                latest: parent.latest + latest,
            });
        }
        cohorts
    }

    /// Each with a time, at or near it, that makes a good picture.
    fn moments_to_try(&self, census: &Census, cohort: &Cohort) -> Vec<(f64, f64)> {
        // Waiting for very long lives to play out would make one picture slow.
        const PATIENCE: f64 = 10.0;

        let births = &census.births[cohort.head];
        let life = self.emitters[cohort.emitter].lifetimes();
        let filling = cohort.latest + life.longest;
        let spreading = (life.shortest / 2.0).min(1.0);
        let trains = births.repeating.iter().chain(&births.single).chain(&births.along_path);
        let moment = |train: &super::births::Train| {
            if train.count == 1 && train.firings > 1.0 {
                let filled = filling.min(train.last() - train.first + train.interval + cohort.latest);
                let start = train.first - train.interval / 2.0;
                return (start + filled, (start + filled.min(PATIENCE)).max(train.first + spreading));
            }
            let firing =
                |after: f64| (train.first + (after / train.interval).floor() * train.interval).min(train.last());
            let after_prewarm = self.prewarm - train.first - cohort.latest - spreading + train.interval;
            let shown = firing(filling.min(PATIENCE)).max(firing(after_prewarm));
            (firing(filling) + cohort.latest + 1e-6, shown + cohort.latest + spreading)
        };
        let mut moments: Vec<_> = trains.map(moment).collect();
        let mut opens = births.start;
        for closes in births.flow.iter().flat_map(Flow::ends) {
            let filled = closes.min(opens + filling);
            moments.push((filled, filled.min(opens + PATIENCE)));
            opens = closes;
        }
        // A loop is full from its start.
        if let Some(period) = self.tempo(1).loop_seconds() {
            for (time, worth_seeing) in &mut moments {
                *time += (filling / period).ceil() * period;
                *worth_seeing %= period;
            }
        }
        moments
    }

    fn alive_at(&self, census: &Census, cohort: &Cohort, time: f64) -> f64 {
        let births = &census.births[cohort.head];
        let emitter = &self.emitters[cohort.emitter];
        let life = emitter.lifetimes();
        let spread = (life.mean - life.shortest).min(life.longest - life.mean);
        let lives = between(life.mean - spread, life.mean + spread);
        let alive = between(cohort.soonest, cohort.latest).flat_map(|delay| {
            lives.clone().map(move |lifetime| births.until(time - delay) - births.until(time - delay - lifetime))
        });
        let (sum, samples) = alive.fold((0.0, 0.0), |(sum, samples), alive| (sum + alive, samples + 1.0));
        (sum / samples * cohort.each).min(emitter.most_kept()) * f64::from(self.emitters[cohort.head].copies)
    }
}

#[derive(Default)]
struct Moment {
    alive: f64,
    worth_seeing: f64,
}

/// One member of a family, as an echo of the births at its head.
#[derive(Clone, Copy)]
struct Cohort {
    head: usize,
    emitter: usize,
    /// Births for each one at the head.
    each: f64,
    /// How long after it they come.
    soonest: f64,
    latest: f64,
}

/// Evenly spread samples.
fn between(least: f64, most: f64) -> impl Iterator<Item = f64> + Clone {
    let samples = if most > least { 6 } else { 1 };
    (0..samples).map(move |index| least + (most - least) * (f64::from(index) + 0.5) / f64::from(samples))
}
