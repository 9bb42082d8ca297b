//! Reads and writes the base protocol's frames.
//!
//! tower-lsp-server's own reader ends the session at the first message that it cannot decode.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;

pub const MAX_MESSAGE_BYTES: u64 = 64 << 20;
const LONGEST_HEADER: u64 = 4096;

#[derive(Debug, PartialEq)]
pub enum Frame {
    Message(Value),
    /// With the reason. The frames after it can still be read.
    Unreadable(String),
}

/// `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Frame>> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        if input.by_ref().take(LONGEST_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a frame with a wrong length, the next header starts in the middle of a line.
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, value)), _) => length = value.trim().parse::<u64>().ok(),
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => {}
        }
    };
    let mut body = input.take(length);
    if length > MAX_MESSAGE_BYTES {
        io::copy(&mut body, &mut io::sink())?;
        return Ok(Some(Frame::Unreadable(format!(
            "the message is larger than {} MB, which is the most that phog reads",
            MAX_MESSAGE_BYTES >> 20
        ))));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    body.read_to_end(&mut bytes)?;
    let parsed = serde_json::from_slice(&bytes).or_else(|_| {
        serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(&bytes)))
    });
    Ok(Some(parsed.map_or_else(|error| Frame::Unreadable(error.to_string()), Frame::Message)))
}

pub fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    output.write_all(
        &[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat(),
    )?;
    output.flush()
}

/// An editor's buffer may hold half of a surrogate pair, which a Rust string cannot. Losing that edit would put the
/// document out of step, so the half becomes U+FFFD, which is one UTF-16 unit too.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        let escape = &rest[at..];
        let (kept, length) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (&escape[..12], 12),
            (Some(0xd800..=0xdfff), _) => ("\\ufffd", 6),
            _ if escape.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        mended.extend([&rest[..at], kept]);
        rest = &escape[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn frames(mut bytes: &[u8]) -> Vec<Frame> {
        std::iter::from_fn(|| read(&mut bytes).unwrap()).collect()
    }

    fn framed(body: &str) -> String {
        format!("Content-Length: {}\r\n\r\n{body}", body.len())
    }

    #[test]
    fn a_bad_frame_does_not_cost_the_next() {
        let input = [
            framed("{\"a\":"),
            "noise".into(),
            "Content-Type: text/plain\r\n".into(),
            framed("[1]"),
        ]
        .concat();
        assert!(
            matches!(&frames(input.as_bytes())[..], [Frame::Unreadable(_), Frame::Message(next)] if *next == json!([1]))
        );
    }

    #[test]
    fn lone_surrogates_are_replaced_and_pairs_kept() {
        assert_eq!(
            frames(framed(r#""\ud83d \ud83d\ude00 \\ud83d \ude00""#).as_bytes()),
            [Frame::Message(json!("\u{fffd} 😀 \\ud83d \u{fffd}"))]
        );
    }

    #[test]
    fn a_huge_length_is_refused_without_being_allocated() {
        assert!(
            matches!(&frames(b"Content-Length: 999999999999999\r\n\r\n{}")[..], [Frame::Unreadable(reason)] if reason.contains("64 MB"))
        );
    }

    #[test]
    fn mangled_input_never_hides_a_later_frame() {
        let mut rng = fastrand::Rng::with_seed(5);
        let first = framed(r#"{"text":"é\ud83d\ude00\\"}"#).into_bytes();
        for _ in 0..500 {
            let mut input = first.clone();
            for _ in 0..3 {
                input[rng.usize(..first.len())] =
                    if rng.bool() { rng.u8(..) } else { first[rng.usize(..first.len())] };
            }
            input.extend(
                " ".repeat(100_000)
                    .bytes()
                    .chain(*b"\r\n\r\n")
                    .chain(" ".repeat(100).bytes())
                    .chain(framed("7").bytes()),
            );
            assert_eq!(frames(&input).last(), Some(&Frame::Message(json!(7))));
        }
    }
}
