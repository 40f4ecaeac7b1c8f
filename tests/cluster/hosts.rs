//! A driver, a master and two workers, each on a host of its own: a network namespace with its own temporary folder.
//! It needs root, and `ip` from iproute2.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use crate::common::{RDD, run};
use crate::{BOTH_EXECUTORS, await_until, hadoop, names, spark_class, turn};

const MASTER: usize = 1;
const DRIVER: usize = 2;
const WORKERS: [usize; 2] = [3, 4];
const URL: &str = "spark://10.0.0.1:7077";

struct Hosts {
    /// All hosts see it, but for its `tmp`.
    folder: tempfile::TempDir,
    daemons: Vec<Child>,
}

fn name(host: usize) -> String {
    format!("rdd-test-{}-{host}", std::process::id())
}

fn address(host: usize) -> String {
    format!("10.0.0.{host}")
}

#[track_caller]
fn ip(words: &str) -> String {
    let ran = run(Command::new("ip").args(words.split(' ')));
    assert_eq!(ran.status, Some(0), "ip {words}: {}", ran.err);
    ran.out
}

impl Hosts {
    fn start() -> Hosts {
        let mut hosts = Hosts { folder: tempfile::tempdir().unwrap(), daemons: Vec::new() };
        fs::create_dir(hosts.path("tmp")).unwrap();
        // The master's host is also the switch, so nothing is added to this machine's own network.
        let switch = name(MASTER);
        for host in [MASTER, DRIVER].into_iter().chain(WORKERS) {
            let own = name(host);
            ip(&format!("netns add {own}"));
            if host == MASTER {
                ip(&format!("-n {own} link add eth0 type bridge"));
            } else {
                ip(&format!("-n {own} link add eth0 type veth peer name port{host} netns {switch}"));
                ip(&format!("-n {switch} link set port{host} master eth0 up"));
            }
            ip(&format!("-n {own} address add {}/24 dev eth0", address(host)));
            ip(&format!("-n {own} link set eth0 up"));
            ip(&format!("-n {own} link set lo up"));
        }
        hosts.start_daemon(MASTER, &["org.apache.spark.deploy.master.Master"], "I have been elected leader");
        for host in WORKERS {
            let work = hosts.path("tmp/work").display().to_string();
            let args =
                ["org.apache.spark.deploy.worker.Worker", "--cores", "1", "--memory", "1g", "--work-dir", &work, URL];
            hosts.start_daemon(host, &args, "Successfully registered");
        }
        hosts
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, host: usize, program: &Path) -> Command {
        let (mut command, own) = (Command::new("ip"), self.path("tmp"));
        command.args(["netns", "exec", &name(host), "sh", "-c", r#"mount -t tmpfs tmpfs "$TMPDIR" && exec "$0" "$@""#]);
        command.arg(program).envs([("TMPDIR", &own), ("SPARK_LOCAL_DIRS", &own)]);
        command.env("JAVA_TOOL_OPTIONS", format!("-Djava.io.tmpdir={}", own.display()));
        command.envs(["SPARK_LOCAL_IP", "SPARK_LOCAL_HOSTNAME"].map(|variable| (variable, address(host))));
        command
    }

    fn start_daemon(&mut self, host: usize, args: &[&str], when_ready: &str) {
        let path = self.path(&format!("log-{host}"));
        let log = File::create(&path).unwrap();
        let mut command = self.command(host, &spark_class());
        self.daemons.push(command.args(args).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
        await_until(when_ready, || fs::read_to_string(&path).unwrap().contains(when_ready));
    }

    /// What the script prints on the cluster.
    #[track_caller]
    fn run(&self, script: &str, args: &[&Path], settings: &[&str]) -> String {
        let mut command = self.command(DRIVER, Path::new(RDD));
        command.args(settings.iter().chain(&BOTH_EXECUTORS).flat_map(|setting| ["--conf", setting]));
        let ran = run(command.args(["--master", URL, "-e", script]).args(args));
        assert_eq!(ran.status, Some(0), "{}", ran.err);
        ran.out
    }

    /// All that has reached a host since it was made.
    fn bytes_received(&self, host: usize) -> u64 {
        ip(&format!("netns exec {} cat /sys/class/net/eth0/statistics/rx_bytes", name(host))).trim().parse().unwrap()
    }
}

impl Drop for Hosts {
    fn drop(&mut self) {
        for host in [MASTER, DRIVER].into_iter().chain(WORKERS) {
            let end = "for pid in $(ip netns pids $0); do kill -9 $pid; done; ip netns delete $0";
            let _ = Command::new("sh").args(["-c", end, &name(host)]).status();
        }
        self.daemons.iter_mut().for_each(|daemon| drop(daemon.wait()));
    }
}

#[test]
#[ignore = "needs Spark, and the right to make network namespaces"]
fn on_separate_hosts() {
    let _turn = turn();
    let hosts = Hosts::start();
    tasks_go_to_their_data(&hosts);
    large_values_are_sent_once(&hosts);
    // On the second worker's host a task hangs. Only a second attempt on the other host can end its stage.
    let speculation = ["spark.speculation=true", "spark.speculation.quantile=0.5", "spark.speculation.multiplier=1"];
    gives_the_local_answers(&hosts, "slow", ("sleep 3600", "sleep 3600"), &speculation);
    let impatience = [
        "spark.network.timeout=20s",
        "spark.network.timeoutInterval=2s",
        "spark.executor.heartbeatInterval=2s",
        "spark.shuffle.io.maxRetries=0",
        "spark.shuffle.io.connectionTimeout=10s",
    ];
    gives_the_local_answers(&hosts, "cut", ("true", "ip link set eth0 down"), &impatience);
    assert!(ip(&format!("-n {} link show eth0", name(WORKERS[1]))).contains("state DOWN"));
}

fn tasks_go_to_their_data(hosts: &Hosts) {
    let [east, west] = WORKERS.map(address);
    fs::write(hosts.path("lines"), "123456789\n".repeat(80)).unwrap();
    let mut settings = hadoop::store_settings(hosts.folder.path(), &format!("{west},{west},{west},{east}"));
    settings.push("spark.locality.wait=1h".into());
    let script = format!(
        r#"val ask = List("sh", "-c", "echo $SPARK_LOCAL_IP")
           val listed = makeRDD(List("{east}", "{east}", "{west}", "{east}").map(host => (1, List(host))))
           println(listed.map(_ + 1).pipe(ask).collect().mkString(" "))
           println(textFile("store://" + args(0), 8).pipe(ask).collect().mkString(" "))"#
    );
    let printed = hosts.run(&script, &[&hosts.path("lines")], &settings.iter().map(String::as_str).collect::<Vec<_>>());
    let blocks = format!("{west} {west} {west} {east}");
    assert_eq!(printed, format!("{east} {east} {west} {east}\n{blocks} {blocks}\n"));
}

/// It counts the bytes on the workers' own links.
fn large_values_are_sent_once(hosts: &Hosts) {
    const MB: u64 = 1_000_000;
    let received = |script: &str, expected: &str| {
        let before = WORKERS.map(|host| hosts.bytes_received(host));
        assert_eq!(hosts.run(script, &[], &["spark.broadcast.compress=false"]), expected);
        // The binary is sent too.
        [0, 1].map(|index| hosts.bytes_received(WORKERS[index]) - before[index] - fs::metadata(RDD).unwrap().len())
    };
    let texts = r#"val texts = List.tabulate(200)(n => "x" * (1000000 + n))"#;
    let job = "parallelize(0 until 200, 200).map(n => shared.value(n).length).reduce(_ + _)";
    let twice = format!("{texts}\nval shared = broadcast(texts)\nprintln({job})\nprintln({job})");
    for bytes in received(&twice, "200019900\n200019900\n") {
        assert!((200 * MB..215 * MB).contains(&bytes), "{bytes}");
    }
    let in_all: u64 =
        received(&format!("{texts}\nparallelize(texts, 200).map(_.length).reduce(_ + _)"), "200019900\n").iter().sum();
    assert!((200 * MB..215 * MB).contains(&in_all), "{in_all}");
}

/// The two commands run on the second worker's host: in each task of the first stage, and of the save.
fn gives_the_local_answers(hosts: &Hosts, label: &str, (first, last): (&str, &str), settings: &[&str]) {
    let script = |first: &str, last: &str| {
        let there = |command| {
            format!(
                r#"List("sh", "-c", "if [ x$SPARK_LOCAL_IP = x{} ]; then echo >>$0; {command}; fi; cat", args(1))"#,
                address(WORKERS[1])
            )
        };
        format!(
            "val (read, summed) = (longAccumulator, longAccumulator)
             val pairs = parallelize(1 to 60000, 12).pipe({}).map {{ n => read.add(1); (n.toInt % 1000, n.toInt) }}
             val sums = pairs.reduceByKey(_ + _).map {{ sum => summed.add(1); sum }}.cache()
             println(sums.count())
             sums.map(_.swap).partitionBy(HashPartitioner(12)).pipe({}).saveAsTextFile(args(0))
             println((sums.values.sum(), read.value, summed.value))",
            there(first),
            there(last)
        )
    };
    let [local, remote, marks] = ["local", "remote", "marks"].map(|name| hosts.path(&format!("{label}-{name}")));
    let expected = crate::run(&script("true", "true"), &[&local, &marks], None).printed();
    assert_eq!(expected, "1000\n(1.80003E9,60000,1000)\n");
    assert_eq!(hosts.run(&script(first, last), &[&remote, &marks], settings), expected);
    assert!(fs::read_to_string(marks).unwrap().lines().count() >= 2, "the second worker had tasks");
    assert_eq!(names(&remote), names(&local));
    for name in names(&local) {
        assert_eq!(fs::read(remote.join(&name)).unwrap(), fs::read(local.join(&name)).unwrap(), "{name}");
    }
}
