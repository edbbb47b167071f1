//! When an emitter's own particles are born. Rates, bursts and rates by distance all become trains, apart from a rate that is a flow.
//!
//! In a scene that loops, they are those of one loop, which starts just after time 0 and takes in its own end.

use super::{Emitter, Waypoint, flow::Flow, path::Tempo};

/// Evenly spaced firings, each of which gives `count` births.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Train {
    /// Seconds from the start of the simulation, or of a lap.
    pub first: f64,
    pub interval: f64,
    /// A whole number, or infinite.
    pub firings: f64,
    pub count: u64,
}

impl Train {
    fn until(&self, time: f64) -> f64 {
        (((time - self.first) / self.interval + 1e-9).floor() + 1.0).clamp(0.0, self.firings) * self.count as f64
    }

    pub fn last(&self) -> f64 {
        self.first + (self.firings - 1.0) * self.interval
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Births {
    /// The rate, and bursts that repeat.
    pub repeating: Vec<Train>,
    /// Bursts that fire once, in order.
    pub single: Vec<Train>,
    /// One for each stretch of the path, from the rate by distance. They start again with each lap.
    pub along_path: Vec<Train>,
    /// The seconds that a looping path takes: a whole number of steps.
    pub lap: Option<f64>,
    /// In place of the rate's train.
    pub flow: Option<Flow>,
    /// The seconds of the scene's loop.
    period: Option<f64>,
    pub start: f64,
    pub end: f64,
    /// For each single burst and one more, the births in all earlier ones.
    before_single: Vec<f64>,
}

impl Births {
    /// `rate_factor` is the value of the rate's parameter, or 1.
    pub fn new(emitter: &Emitter, has_parent: bool, rate_factor: f64, tempo: Tempo) -> Self {
        let period = tempo.loop_seconds();
        let start = emitter.start;
        let duration = emitter.duration.unwrap_or(f64::INFINITY).min(period.map_or(f64::INFINITY, |it| it - start));
        let rate = emitter.births_per_second(has_parent);
        let is_flow = rate > 0.0 && (emitter.rate_factor.is_some() || period.is_some());
        // A stream starts half-way to its first birth, so that rounding never decides a count.
        let stream =
            Train { first: start + 0.5 / rate, interval: rate.recip(), firings: (rate * duration).round(), count: 1 };
        let bursts = emitter.bursts.iter().map(|burst| {
            let (interval, times) =
                burst.every.map_or((1.0, 1.0), |every| (every, burst.times.map_or(f64::INFINITY, f64::from)));
            let firings = ((duration - burst.time) / interval - 1e-9).ceil().min(times);
            Train { first: start + burst.time, interval, firings, count: burst.count }
        });
        let bursts = bursts.flat_map(|train| in_a_loop(train, period));
        let trains = (rate > 0.0 && !is_flow).then_some(stream).into_iter().chain(bursts);
        let (mut single, repeating): (Vec<_>, _) =
            trains.filter(|train| train.count > 0 && train.firings >= 1.0).partition(|train| train.firings == 1.0);
        single.sort_by(|a, b| a.first.total_cmp(&b.first));

        let lap_steps = emitter.own_path().lap_steps(tempo);
        let lap = (lap_steps > 0).then(|| f64::from(lap_steps) / tempo.step_rate);
        let totals = single.iter().scan(0.0, |total, train| {
            *total += train.count as f64;
            Some(*total)
        });
        Self {
            before_single: [0.0].into_iter().chain(totals).collect(),
            along_path: along_path(&emitter.own_path().straightened(tempo), emitter.rate_by_distance),
            flow: is_flow.then(|| Flow::new(emitter, rate, rate_factor, tempo)),
            period,
            end: start + duration,
            repeating,
            single,
            lap,
            start,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.repeating.is_empty() && self.has_only_repeating()
    }

    fn has_only_repeating(&self) -> bool {
        self.single.is_empty() && self.along_path.is_empty() && self.flow.is_none()
    }

    /// Whether each particle's age follows from its birth number.
    pub fn is_steady(&self) -> bool {
        matches!(self.repeating[..], [Train { count: 1, .. }]) && self.has_only_repeating() && self.period.is_none()
    }

    /// When the last birth is, which may be never.
    pub fn last(&self) -> f64 {
        if self.period.is_some() {
            return f64::INFINITY;
        }
        let flowing = self.flow.iter().flat_map(Flow::ends);
        let on_path = self.along_path.last().map(|train| self.lap.map_or(train.last().min(self.end), |_| self.end));
        self.repeating
            .iter()
            .chain(self.single.last())
            .map(Train::last)
            .chain(on_path)
            .chain(flowing)
            .fold(0.0, f64::max)
    }

    /// About how many are born up to and at `time`. Streams count as smooth.
    pub fn until(&self, time: f64) -> f64 {
        match self.period {
            Some(period) if time > 0.0 => {
                (time / period).floor() * self.in_one_loop(period) + self.in_one_loop(time % period)
            }
            _ => self.in_one_loop(time),
        }
    }

    fn in_one_loop(&self, time: f64) -> f64 {
        let smooth = |train: &Train| match train.count {
            1 => ((time - train.first) / train.interval + 0.5).clamp(0.0, train.firings),
            _ => train.until(time),
        };
        let in_lap = |time: f64| self.along_path.iter().map(|train| train.until(time)).sum::<f64>();
        let on_path =
            |time: f64| self.lap.map_or(in_lap(time), |lap| (time / lap).floor() * in_lap(lap) + in_lap(time % lap));
        self.repeating.iter().map(smooth).sum::<f64>()
            + self.before_single[self.single.partition_point(|train| train.first <= time)]
            + on_path(time.clamp(self.start, self.end))
            - on_path(self.start)
            + self.flow.as_ref().map_or(0.0, |flow| flow.until(time))
    }

    /// The most births in any `seconds`.
    pub fn most_within(&self, seconds: f64) -> f64 {
        self.most_within_each(seconds, seconds)
    }

    /// As `most_within`, with a time of its own for the trains that repeat.
    pub fn most_within_each(&self, seconds: f64, if_repeating: f64) -> f64 {
        let flowing = self.flow.as_ref().map_or(0.0, |flow| flow.most_within(if_repeating));
        let Some(period) = self.period else { return flowing + self.most_in_trains(seconds, if_repeating) };
        let in_a_loop = self.most_in_trains(period, period);
        // What is left over may lie on both sides of a seam.
        let left_over = 2.0 * self.most_in_trains(seconds % period, seconds % period);
        flowing + (seconds / period).floor() * in_a_loop + left_over.min(in_a_loop)
    }

    fn most_in_trains(&self, seconds: f64, if_repeating: f64) -> f64 {
        // Not rounded down to whole firings: a mean lifetime stands for some that are longer.
        let firings = |train: &Train| 1.0 + if_repeating / train.interval;
        let in_train = |train: &Train| train.until(train.first + seconds).min(firings(train) * train.count as f64);
        let repeating = self.repeating.iter().map(in_train);
        let single = self.single.iter().enumerate().map(|(index, train)| {
            let end = self.single.partition_point(|later| later.first <= train.first + seconds);
            self.before_single[end] - self.before_single[index]
        });
        let laps = self.lap.map_or(1.0, |lap| (seconds / lap).ceil() + 1.0);
        let on_path = self.along_path.iter().map(|train| train.firings).sum::<f64>() * laps;
        let fastest = self.along_path.iter().map(|train| train.interval.recip()).fold(0.0, f64::max);
        repeating.sum::<f64>()
            + single.fold(0.0, f64::max)
            + on_path.min((fastest * seconds).ceil() + laps * self.along_path.len() as f64)
    }
}

/// A firing at the very start of a loop is one at the end of the loop before.
fn in_a_loop(train: Train, period: Option<f64>) -> Vec<Train> {
    match period {
        Some(period) if train.first < 1e-6 => vec![
            Train { first: train.interval, firings: train.firings - 1.0, ..train },
            Train { first: period, firings: train.firings.min(1.0), ..train },
        ],
        _ => vec![train],
    }
}

fn along_path(path: &[Waypoint], rate_by_distance: f64) -> Vec<Train> {
    let mut owed = 0.5;
    let trains = path.windows(2).filter(|ends| ends[1].time > ends[0].time).map(|ends| {
        let births = f64::from(ends[0].position.distance(ends[1].position)) * rate_by_distance;
        let interval = (ends[1].time - ends[0].time) / births;
        let first = ends[0].time + (1.0 - owed) * interval;
        let firings = (owed + births).floor();
        owed += births - firings;
        Train { first, interval, firings, count: 1 }
    });
    trains.filter(|train| train.firings >= 1.0).collect()
}
