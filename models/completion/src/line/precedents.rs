//! What came next where the user's code had tokens like the last few.

use phog_syntax::Token;

use crate::rank::{amount, log_scale};

pub const FACTS: usize = 6;
const LONGEST_MATCH: usize = 14;
/// A point of likeness counts so many times as much as the one before.
const STEEPNESS: f32 = 1.8;

#[derive(Default)]
pub struct Precedents(Vec<Followed>);

struct Followed {
    token: Token,
    /// By likeness, how many places this token followed.
    places: [u16; 2 * LONGEST_MATCH + 1],
}

impl Precedents {
    /// Notes what follows each place of `tokens` that is like the end of `past`: its value, or else its class.
    pub fn search(&mut self, tokens: &[Token], past: &[Token], wants_value: bool) {
        let [.., third, second, last] = *past else { return };
        let classes = [third, second, last].map(Token::class);
        for (start, window) in tokens.windows(4).enumerate() {
            let is_shaped = (window[0].class() == classes[0])
                & (window[1].class() == classes[1])
                & (window[2].class() == classes[2]);
            let is_same = (window[1] == second) & (window[2] == last);
            if !(is_shaped | is_same) || wants_value && !window[3].is_value() {
                continue;
            }
            let token = if wants_value { window[3] } else { window[3].class() };
            let likeness = likeness(&tokens[..start + 3], past);
            let at = self.0.binary_search_by_key(&token, |followed| followed.token);
            // Values are many, so one needs more than a like shape to be noted.
            if let Err(at) = at {
                if wants_value && likeness < 4 {
                    continue;
                }
                self.0.insert(at, Followed { token, places: [0; _] });
            }
            let places = &mut self.0[at.unwrap_or_else(|at| at)].places[likeness];
            *places = places.saturating_add(1);
        }
    }

    /// Each token that followed, with its facts. `None` stands for any other.
    pub fn facts(&self) -> impl Iterator<Item = (Option<Token>, [f32; FACTS])> {
        let best = self.0.iter().map(Followed::best).max().unwrap_or(0);
        let weight = move |followed: &Followed| {
            let weights = followed.places.iter().enumerate().filter(|(_, places)| **places > 0);
            weights
                .map(|(likeness, &places)| {
                    f32::from(places).sqrt() * STEEPNESS.powi(likeness as i32 - best as i32)
                })
                .sum::<f32>()
        };
        let near_best = move |followed: &Followed| {
            followed.places[best.saturating_sub(1)..]
                .iter()
                .map(|&places| usize::from(places))
                .sum::<usize>()
        };
        let (total, all_near_best) =
            (self.0.iter().map(weight).sum::<f32>(), amount(self.0.iter().map(near_best).sum()));
        let scaled = |likeness: usize| likeness as f32 / 20.0;
        let own = self.0.iter().map(move |followed| {
            let share = weight(followed) / total;
            (
                Some(followed.token),
                [
                    share,
                    log_scale(share),
                    scaled(followed.best()),
                    amount(near_best(followed)),
                    scaled(best),
                    all_near_best,
                ],
            )
        });
        own.chain([(None, [0.0, 0.0, 0.0, 0.0, scaled(best), all_near_best])])
    }
}

impl Followed {
    fn best(&self) -> usize {
        self.places.iter().rposition(|&places| places > 0).unwrap_or(0)
    }
}

/// Going back while the classes agree: two points for the same value, one for the same mark, and none for another value.
fn likeness(one: &[Token], other: &[Token]) -> usize {
    let pairs = one
        .iter()
        .rev()
        .zip(other.iter().rev())
        .take(LONGEST_MATCH)
        .take_while(|(one, other)| one.class() == other.class());
    let mut differences = 0;
    let points = pairs.map(|(one, other)| {
        differences += usize::from(one != other);
        // Past another value, marks alone say little.
        match (one == other, one.is_value()) {
            (true, true) if differences < 2 => 2,
            (true, true) => 1,
            (true, false) => usize::from(differences == 0),
            (false, _) => 0,
        }
    });
    points.sum()
}
