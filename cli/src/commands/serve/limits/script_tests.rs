//! The script, in real Redis and Valkey, against the core's arithmetic.

use std::io::ErrorKind;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use redis::{Client, Connection};
use sailcheck_core::{Count, Counter, Timestamp};
use sailcheck_test_support::skip;

use super::redis::SCRIPT;

/// Intervals and bursts, from the fastest rate that a rule can have to the longest burst.
const RATES: [(u64, u32); 7] =
    [(1, 1_000_000), (333, 2), (100_000, 10), (333_334, 3), (1_000_000, 1), (60_000_000, 5), (86_400_000_000, 3650)];

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn holds_in(program: &str) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("socket");
    let mut command = Command::new(program);
    command.args(["--port", "0", "--save", "", "--unixsocket"]).arg(&socket).current_dir(&folder).stdout(Stdio::null());
    let _server = match command.spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => return skip(program),
        spawned => Server(spawned.unwrap()),
    };
    let client = Client::open(format!("unix://{}", socket.display())).unwrap();
    let connect = |_| client.get_connection().inspect_err(|_| std::thread::sleep(Duration::from_millis(20))).ok();
    compare(&mut (0..500).find_map(connect).unwrap());
    Some(())
}

fn compare(connection: &mut Connection) {
    let script = SCRIPT.replace(r#"redis.call("TIME")"#, "{ ARGV[3], ARGV[4] }");
    assert_ne!(script, SCRIPT);
    let mut random = fastrand::Rng::with_seed(23);
    let (mut now, mut idle_at, mut rate, mut refusals) = (1_800_000_000_000_000_i64, 0, RATES[0], 0);
    for _ in 0..3000 {
        if random.u8(..40) == 0 {
            rate = random.choice(RATES).unwrap();
        }
        let counter = Counter { key: 1, interval_micros: rate.0, burst: rate.1 };
        let (interval, span) = (rate.0 as i64, rate.0 as i64 * i64::from(rate.1));
        match random.u8(..12) {
            0 => now -= random.i64(0..120_000_000),
            1..=3 => now += random.i64(0..3 * interval),
            // To the edge of the burst, and to that of the lead.
            4 => idle_at = now / 1000 * 1000 + span - interval + random.i64(-1..=1),
            5 => idle_at = now / 1000 * 1000 + span + 60_000_000 + random.i64(-1..=1),
            _ => {}
        }
        // The key expires by the real clock, so each step sets it anew.
        let mut step = redis::pipe();
        step.atomic().set("key", idle_at).ignore().cmd("EVAL").arg(&script).arg(1).arg("key").arg(rate.0).arg(rate.1);
        step.arg(now / 1_000_000).arg(now % 1_000_000).get("key").pttl("key");
        let (wait_ms, stored, lifetime_ms): (u64, Option<i64>, i64) = step.query(connection).unwrap();

        let before = idle_at;
        let count = counter.count(&mut idle_at, Timestamp::from_millis(now / 1000));
        assert_eq!(Count::from_wait_ms(wait_ms), count, "{counter} at {now}, idle at {before}");
        let idle_in_ms = (idle_at + 999) / 1000 - now / 1000;
        // Some versions let time pass within a transaction.
        assert!(stored == Some(idle_at) || stored.is_none() && idle_in_ms < 1000, "{stored:?} is not {idle_at}");
        if idle_at != before && lifetime_ms != -2 {
            assert!(((idle_in_ms - 1000).max(0)..=idle_in_ms).contains(&lifetime_ms), "{lifetime_ms} {idle_in_ms}");
        }
        refusals += u32::from(count != Count::Within);
    }
    assert!((500..2500).contains(&refusals), "{refusals}");
}

#[test]
fn the_script_counts_as_the_core_does_in_redis() {
    holds_in("redis-server");
}

#[test]
fn the_script_counts_as_the_core_does_in_valkey() {
    holds_in("valkey-server");
}
