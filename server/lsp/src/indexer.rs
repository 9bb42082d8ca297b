//! The thread that indexes in the background. No request waits for it, and it stands back while one is answered.

use std::{
    collections::BTreeSet,
    iter,
    path::PathBuf,
    sync::{
        Arc, Condvar, Mutex, PoisonError,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use notify::EventKind;
use phog_ide::Host;
use phog_semantic::sources;

use crate::{
    reporter::{Report, Reporter},
    watched::Watched,
};

/// Changes come in bursts, as on a branch switch. At the start, this also lets the first document arrive.
const QUIET: Duration = Duration::from_millis(30);
const LONGEST_BURST: Duration = Duration::from_millis(500);
/// However busy the client keeps the server, indexing goes on at this pace.
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

pub struct Indexer {
    events: Sender<Event>,
    requests: Arc<Requests>,
}

pub enum Event {
    Roots {
        added: Vec<PathBuf>,
        removed: Vec<PathBuf>,
    },
    /// The file on disk may differ from the index.
    Changed(PathBuf),
    /// The watcher has missed changes.
    Rescan,
    Opened(PathBuf),
    Closed(PathBuf),
}

/// How many requests are being answered.
#[derive(Default)]
struct Requests {
    count: Mutex<usize>,
    ended: Condvar,
}

/// Holds the indexer back while it lives.
pub struct Precedence(Arc<Requests>);

impl Indexer {
    pub fn start(host: Arc<Host>, reporter: Reporter) -> Indexer {
        let (events, receiver) = mpsc::channel();
        let indexer = Indexer { events: events.clone(), requests: Arc::default() };
        let requests = indexer.requests.clone();
        thread::spawn(move || {
            let watcher = notify::recommended_watcher(move |event| forward(event, &events));
            let watcher =
                watcher.inspect_err(|error| tracing::warn!("files are not watched: {error}")).ok();
            let watched = Watched::new(host.clone(), reporter.clone(), watcher);
            // A pool of its own, so that a request's work never queues behind files.
            match rayon::ThreadPoolBuilder::new().build() {
                Ok(pool) => {
                    pool.install(move || run(&receiver, watched, &host, &reporter, &requests))
                }
                Err(error) => tracing::error!("cannot index: {error}"),
            }
        });
        indexer
    }

    pub fn send(&self, event: Event) {
        // If the indexer has died it has said why, and open files are still served.
        let _ = self.events.send(event);
    }

    pub fn hold_back(&self) -> Precedence {
        *self.requests.count.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        Precedence(self.requests.clone())
    }
}

impl Drop for Precedence {
    fn drop(&mut self) {
        *self.0.count.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        self.0.ended.notify_all();
    }
}

fn forward(event: notify::Result<notify::Event>, events: &Sender<Event>) {
    let Ok(event) = event else { return };
    if event.need_rescan() {
        let _ = events.send(Event::Rescan);
    } else if !matches!(event.kind, EventKind::Access(_)) {
        event.paths.into_iter().for_each(|path| drop(events.send(Event::Changed(path))));
    }
}

fn run(
    events: &Receiver<Event>,
    mut watched: Watched,
    host: &Host,
    reporter: &Reporter,
    requests: &Requests,
) {
    let pause = || {
        let count = requests.count.lock().unwrap_or_else(PoisonError::into_inner);
        drop(requests.ended.wait_timeout_while(count, LONGEST_PAUSE, |count| *count > 0));
    };
    while let Ok(first) = events.recv() {
        let (mut changed, mut needs_rescan) = (BTreeSet::new(), false);
        let deadline = Instant::now() + LONGEST_BURST;
        let following = iter::from_fn(|| {
            (Instant::now() < deadline).then(|| events.recv_timeout(QUIET).ok())?
        });
        for event in iter::once(first).chain(following) {
            match event {
                Event::Roots { added, removed } => {
                    watched.roots.retain(|root| !removed.contains(root));
                    watched.roots.extend(added);
                    needs_rescan = true;
                }
                Event::Changed(path) => changed.extend([path]),
                Event::Rescan => needs_rescan = true,
                Event::Opened(path) => needs_rescan |= watched.opened(path),
                Event::Closed(path) => watched.open.retain(|open| *open != path),
            }
        }
        if needs_rescan {
            pause();
            watched.rescan(&pause);
        }
        if watched.update(changed, &pause) || needs_rescan {
            reporter.send(Report::Changed);
        }
        watched.open.iter().for_each(|path| host.warm_up(&sources::key_of(path)));
    }
}
