//! From a clock that runs on to a time within a clip.

/// What happens when a clock runs past either end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u8)]
pub enum Playback {
    /// The pose at that end holds.
    Clamp,
    /// The clip starts again.
    #[default]
    Loop,
    /// The clip turns round.
    PingPong,
    /// As `Clamp`, from the last frame to the first.
    ReverseClamp,
    /// As `Loop`, from the last frame to the first.
    ReverseLoop,
}

impl Playback {
    /// The time within a clip of `duration` seconds that a clock at `time` shows.
    #[inline]
    pub fn clip_time(self, time: f64, duration: f64) -> f64 {
        self.clip_time_of_wrapped(self.wrap(time, duration), duration)
    }

    /// The smallest clock that shows the same and goes on the same. Keeping clocks wrapped keeps
    /// their precision from running out.
    #[inline]
    pub(crate) fn wrap(self, time: f64, duration: f64) -> f64 {
        match self {
            Self::Clamp | Self::ReverseClamp => time.max(0.0).min(duration),
            Self::Loop | Self::ReverseLoop => remainder(time, duration),
            Self::PingPong => remainder(time, 2.0 * duration),
        }
    }

    #[inline]
    pub(crate) fn clip_time_of_wrapped(self, time: f64, duration: f64) -> f64 {
        match self {
            Self::Clamp | Self::Loop => time,
            Self::ReverseClamp | Self::ReverseLoop => duration - time,
            Self::PingPong => time.min(2.0 * duration - time),
        }
    }

    #[inline]
    pub(crate) fn from_code(code: u8) -> Self {
        match code {
            0 => Self::Clamp,
            2 => Self::PingPong,
            3 => Self::ReverseClamp,
            4 => Self::ReverseLoop,
            _ => Self::Loop,
        }
    }
}

/// From 0 up to `period`.
#[inline]
fn remainder(time: f64, period: f64) -> f64 {
    if time >= 0.0 && time < period {
        return time;
    }
    let rest = libm::fmod(time, period);
    if rest < 0.0 { rest + period } else { rest.max(0.0) }
}
