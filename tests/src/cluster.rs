//! A throw-away etcd and kube-apiserver on loopback.

use std::fs::File;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{Folder, Program, tool};

/// The API path of CRDs.
pub const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

/// Runs its arguments until its own input closes, which happens even if the test process is killed; then clears up.
const WATCHDOG: &str = r#"state=$1; shift; "$@" </dev/null & read _; kill -KILL $!; wait; rm -rf "$state""#;

/// A running server. It stops when it is dropped or the tests end.
pub struct Cluster {
    daemons: Vec<Child>,
    state: Folder,
    /// The folder of the tools with this server's kubectl.
    bin: String,
    /// A `kubectl proxy`, which saves the tests a TLS stack.
    proxy: String,
    agent: ureq::Agent,
}

/// The server's answer.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// The JSON body, or else the text.
    pub body: Value,
    pub warnings: Vec<String>,
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Why the server refused.
    pub fn message(&self) -> &str {
        self.body["message"].as_str().unwrap_or_default()
    }

    /// The body. Asserts that the request succeeded.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.is_success(), "the server answered {}: {}", self.status, self.body);
        self.body
    }
}

impl Cluster {
    /// One server for the tests that harm no other. Each must use an API group of its own.
    pub fn shared() -> &'static Cluster {
        static SHARED: OnceLock<Cluster> = OnceLock::new();
        SHARED.get_or_init(Cluster::start)
    }

    /// A server of the default version.
    pub fn start() -> Cluster {
        Self::start_from("bin".to_owned())
    }

    /// An older server, such as `1.29`.
    pub fn start_version(minor: &str) -> Cluster {
        Self::start_from(format!("{minor}/bin"))
    }

    fn start_from(bin: String) -> Cluster {
        // A port is free between choosing it and binding it, so servers start one at a time.
        static STARTING: Mutex<()> = Mutex::new(());
        let _turn = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        let [store, peer, api, proxy] = [(); 4]
            .map(|()| TcpListener::bind("127.0.0.1:0").expect("a free loopback port"))
            .map(|listener| listener.local_addr().expect("a bound port").port());
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
        let mut cluster = Cluster {
            daemons: Vec::new(),
            state: Folder::new(),
            bin,
            proxy: format!("http://127.0.0.1:{proxy}"),
            agent: config.into(),
        };
        cluster.write_credentials(api);

        let (store, peer) = (format!("http://127.0.0.1:{store}"), format!("http://127.0.0.1:{peer}"));
        cluster.spawn(
            &tool("bin/etcd"),
            &format!(
                "--data-dir=etcd --unsafe-no-fsync --listen-client-urls={store} --advertise-client-urls={store}
                 --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
            ),
        );
        cluster.spawn(
            &tool(&format!("{}/kube-apiserver", cluster.bin)),
            &format!(
                "--etcd-servers={store} --secure-port={api} --cert-dir=certs --bind-address=127.0.0.1
                 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --token-auth-file=tokens.csv
                 --authorization-mode=AlwaysAllow --service-account-key-file=sa.key
                 --service-account-signing-key-file=sa.key --service-account-issuer=https://127.0.0.1
                 --service-cluster-ip-range=10.0.0.0/24
                 --disable-admission-plugins=ServiceAccount,MutatingAdmissionWebhook,ValidatingAdmissionWebhook"
            ),
        );
        let kubectl = tool(&format!("{}/kubectl", cluster.bin));
        cluster.spawn(&kubectl, &format!("proxy --kubeconfig=kubeconfig --address=127.0.0.1 --port={proxy}"));
        for path in ["/readyz", "/api/v1/namespaces/default"] {
            let url = format!("{}{path}", cluster.proxy);
            wait_until("the server to start", || cluster.agent.get(&url).call().is_ok_and(|it| it.status() == 200));
        }
        cluster
    }

    fn write_credentials(&self, port: u16) {
        let openssl = || Program::new(tool("bin/openssl")).dir(&self.state);
        openssl().args(["ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", "sa.key"]).run().ok();
        let token = openssl().args(["rand", "-hex", "16"]).run().ok().stdout.trim().to_owned();
        self.state.write("tokens.csv", format!("{token},admin,1,system:masters\n"));
        let server = json!({"server": format!("https://127.0.0.1:{port}"), "insecure-skip-tls-verify": true});
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "local", "cluster": server}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin"}}],
            "current-context": "local",
        });
        self.state.write("kubeconfig", kubeconfig.to_string());
    }

    fn spawn(&mut self, program: &Path, arguments: &str) {
        let log = File::create(self.state.join(&format!("{}.log", self.daemons.len()))).expect("a log file");
        let mut command = Command::new("sh");
        command.args(["-c", WATCHDOG, "sh"]).arg(self.state.path()).arg(program).args(arguments.split_whitespace());
        command.current_dir(&self.state).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log);
        self.daemons.push(command.spawn().expect("sh starts"));
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.state.join("kubeconfig")
    }

    /// A client from the tools folder, such as `bin/helm`, that knows this server and no other.
    pub fn client(&self, name: &str) -> Program {
        Program::new(tool(name)).env("KUBECONFIG", self.kubeconfig()).env("HOME", self.state.path())
    }

    /// The kubectl of this server's version.
    pub fn kubectl(&self, arguments: &[&str]) -> Program {
        self.client(&format!("{}/kubectl", self.bin)).args(arguments)
    }

    /// Sends one request. `path` may have a query.
    #[track_caller]
    pub fn request(&self, method: &str, path: &str, content_type: &str, body: impl Into<Vec<u8>>) -> Reply {
        let request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.proxy));
        let request = request.header("Content-Type", content_type).body(body.into()).expect("a valid request");
        let mut response = self.agent.run(request).expect("the server answers");
        let bytes = response.body_mut().with_config().read_to_vec().expect("a whole body");
        let warnings = response.headers().get_all("Warning").iter();
        Reply {
            status: response.status().as_u16(),
            body: serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into()),
            warnings: warnings.map(|warning| String::from_utf8_lossy(warning.as_bytes()).into_owned()).collect(),
        }
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.request("GET", path, "application/json", "")
    }

    /// `POST`, `PUT` or `DELETE`, with a JSON body.
    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: &Value) -> Reply {
        self.request(method, path, "application/json", body.to_string())
    }

    /// The server's verdict on a CRD, which is not stored.
    #[track_caller]
    pub fn dry_run(&self, crd: &Value) -> Reply {
        self.send("POST", &format!("{CRDS}?dryRun=All&fieldValidation=Strict"), crd)
    }

    /// Creates a CRD and waits for it to be served. Returns the path of its resources, as [`Self::served`] does.
    #[track_caller]
    pub fn install(&self, crd: &Value) -> String {
        self.send("POST", &format!("{CRDS}?fieldValidation=Strict"), crd).ok();
        self.served(crd)
    }

    /// Waits for a CRD's first served version. Returns the path of its resources, in the namespace `default` if any.
    #[track_caller]
    pub fn served(&self, crd: &Value) -> String {
        let (spec, text) = (&crd["spec"], |value: &Value| value.as_str().expect("a valid CRD").to_owned());
        let mut versions = spec["versions"].as_array().into_iter().flatten();
        let version = versions.find(|version| version["served"] == true).expect("a served version");
        let scope = if spec["scope"] == "Namespaced" { "/namespaces/default" } else { "" };
        let (group, version, plural) = (text(&spec["group"]), text(&version["name"]), text(&spec["names"]["plural"]));
        let path = format!("/apis/{group}/{version}{scope}/{plural}");
        wait_until(&format!("{path} to be served"), || self.get(&path).is_success());
        path
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes the watchdog's input first.
        self.daemons.iter_mut().rev().for_each(|daemon| drop(daemon.wait()));
    }
}

/// Polls `is_done`, and fails the test if a few minutes are not enough.
#[track_caller]
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !is_done() {
        assert!(Instant::now() < deadline, "timed out waiting for {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}
