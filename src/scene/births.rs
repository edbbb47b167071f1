//! When an emitter's own particles are born. Rates, bursts and rates by distance all become trains.

use super::Emitter;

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
    /// What the waypoints' times are multiplied by to fit that.
    pub path_stretch: f64,
    pub start: f64,
    pub end: f64,
    /// For each single burst and one more, the births in all earlier ones.
    before_single: Vec<f64>,
}

impl Births {
    pub fn new(emitter: &Emitter, has_parent: bool, step_rate: f64) -> Self {
        let start = emitter.start;
        let duration = emitter.duration.unwrap_or(f64::INFINITY);
        let rate = emitter.births_per_second(has_parent);
        // A stream starts half-way to its first birth, so that rounding never decides a count.
        let stream =
            Train { first: start + 0.5 / rate, interval: rate.recip(), firings: (rate * duration).round(), count: 1 };
        let bursts = emitter.bursts.iter().map(|burst| {
            let (interval, times) =
                burst.every.map_or((1.0, 1.0), |every| (every, burst.times.map_or(f64::INFINITY, f64::from)));
            let firings = ((duration - burst.time) / interval - 1e-9).ceil().min(times);
            Train { first: start + burst.time, interval, firings, count: burst.count }
        });
        let trains = (rate > 0.0).then_some(stream).into_iter().chain(bursts);
        let (mut single, repeating): (Vec<_>, _) =
            trains.filter(|train| train.count > 0 && train.firings >= 1.0).partition(|train| train.firings == 1.0);
        single.sort_by(|a, b| a.first.total_cmp(&b.first));

        let lap = emitter
            .path
            .last()
            .filter(|_| emitter.path_loop)
            .map(|last| (last.time * step_rate).round().max(1.0) / step_rate);
        let path_stretch = lap.zip(emitter.path.last()).map_or(1.0, |(lap, last)| lap / last.time);
        let totals = single.iter().scan(0.0, |total, train| {
            *total += train.count as f64;
            Some(*total)
        });
        Self {
            before_single: [0.0].into_iter().chain(totals).collect(),
            along_path: along_path(emitter, path_stretch),
            path_stretch,
            end: start + duration,
            repeating,
            single,
            lap,
            start,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.repeating.is_empty() && self.single.is_empty() && self.along_path.is_empty()
    }

    /// Whether each particle's age follows from its birth number.
    pub fn is_steady(&self) -> bool {
        matches!(self.repeating[..], [Train { count: 1, .. }]) && self.single.is_empty() && self.along_path.is_empty()
    }

    /// When the last birth is, which may be never.
    pub fn last(&self) -> f64 {
        let on_path = self.along_path.last().map(|train| self.lap.map_or(train.last(), |_| self.end));
        self.repeating.iter().chain(self.single.last()).map(Train::last).chain(on_path).fold(0.0, f64::max)
    }

    /// About how many are born up to and at `time`. Streams count as smooth.
    pub fn until(&self, time: f64) -> f64 {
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
    }

    /// The most births in any `seconds`.
    pub fn most_within(&self, seconds: f64) -> f64 {
        self.most_within_each(seconds, seconds)
    }

    /// As `most_within`, with a time of its own for the trains that repeat.
    pub fn most_within_each(&self, seconds: f64, if_repeating: f64) -> f64 {
        let repeating = self.repeating.iter().map(|train| train.until(train.first + if_repeating));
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

fn along_path(emitter: &Emitter, stretch: f64) -> Vec<Train> {
    let mut owed = 0.5;
    let trains = emitter.path.windows(2).filter(|ends| ends[1].time > ends[0].time).map(|ends| {
        let births = f64::from(ends[0].position.distance(ends[1].position)) * emitter.rate_by_distance;
        let interval = (ends[1].time - ends[0].time) * stretch / births;
        let first = ends[0].time * stretch + (1.0 - owed) * interval;
        let firings = (owed + births).floor();
        owed += births - firings;
        Train { first, interval, firings, count: 1 }
    });
    trains.filter(|train| train.firings >= 1.0).collect()
}
