//! Finding the user's browser, and starting it.

use super::profile::Profile;
use crate::Result;
use crate::child::on_path;
use aish_store::{Home, Overrides, Settings, process_variables};
use nix::unistd::geteuid;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use tokio::process::{Child, Command};

/// On Ubuntu the last two are a snap, which cannot open a profile in a hidden folder.
const NAMES: &[&str] = &["google-chrome-stable", "google-chrome", "chromium", "chromium-browser"];

/// A name that nothing resolves, and that the proxy refuses without a look-up.
const NOWHERE: &str = "https://nowhere.invalid/";

const PROXY_NAME: &str = "aish-proxy.invalid";

const OPTIONS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    // Nothing may go around the proxy, as loopback and UDP otherwise would.
    "--proxy-bypass-list=<-loopback>",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    // The browser is to make no request of its own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-features=AutofillServerCommunication,NetworkTimeServiceQuerying,OptimizationHints,MediaRouter,\
     Translate,AimEnabled,PreconnectToSearch,HttpsUpgrades",
];

/// The services that no option turns off.
const SERVICES: &[&str] = &["--gaia-url=", "--gcm-checkin-url=", "--component-updater=url-source="];

const HEADLESS_OPTIONS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--enable-automation",
    "--mute-audio",
    "--window-size=1280,900",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
];

/// All that it gets of the environment, which holds keys.
const VARIABLES: &[&str] = &["HOME", "PATH", "LANG", "LANGUAGE", "LC_ALL", "TZ"];
const SCREENS: &[&str] = &["DISPLAY", "WAYLAND_DISPLAY"];
const DESKTOP_VARIABLES: &[&str] = &["XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE"];

/// Puts the pipe on descriptors 3 and 4. It outlives the agent, and so can remove a temporary profile,
/// which `$0` names.
const WRAPPER: &str = r#""$@" 3<&0 4>&1 </dev/null >&2; [ -z "$0" ] || rm -rf -- "$0""#;

#[derive(Clone, Copy, PartialEq)]
pub enum Window {
    None,
    Shown,
}

pub fn find(home: &Home) -> Result<PathBuf> {
    match Settings::load(home, &Overrides::default(), &process_variables)?.browser.as_deref() {
        Some("none") => Err("the setting `browser` turns the browser off".into()),
        Some(name) => Ok(on_path(name).ok_or(format!("the browser {name} is not installed"))?),
        None => Ok(NAMES
            .iter()
            .find_map(|name| on_path(name))
            .ok_or("Chromium or Chrome is not installed")?),
    }
}

pub fn has_screen() -> bool {
    SCREENS.iter().any(|name| process_variables(name).is_some_and(|value| !value.is_empty()))
}

pub(super) fn start(
    program: &Path,
    profile: &Profile,
    proxy_port: u16,
    window: Window,
) -> std::io::Result<Child> {
    let (mut command, folder) = (Command::new("/bin/sh"), profile.folder());
    let to_remove = if profile.is_temporary() { folder } else { Path::new("") };
    command.args(["-c", WRAPPER]).args([to_remove, program]).args(OPTIONS);
    command.args(SERVICES.iter().map(|option| format!("{option}{NOWHERE}")));
    command.arg(format!("--user-data-dir={}", profile.data().display()));
    command.arg(format!("--proxy-server=socks5://{PROXY_NAME}:{proxy_port}"));
    // If a policy of the machine's overrides the proxy, nothing at all can be reached.
    command.arg(format!("--host-resolver-rules=MAP {PROXY_NAME} 127.0.0.1, MAP * ~NOTFOUND"));
    // As root it does not start with its sandbox.
    command.args(geteuid().is_root().then_some("--no-sandbox"));
    let variables = match window {
        Window::Shown => [VARIABLES, SCREENS, DESKTOP_VARIABLES].concat(),
        Window::None => {
            command.args(HEADLESS_OPTIONS);
            VARIABLES.into()
        }
    };
    command.env_clear();
    command.envs(variables.iter().filter_map(|name| Some((name, process_variables(name)?))));
    // Its caches and crash dumps hold what pages showed, so they too stay in the profile.
    command
        .env("XDG_CACHE_HOME", folder.join("cache"))
        .env("CHROME_CONFIG_HOME", folder.join("config"));
    // Outside the agent's group it is not killed with the agent, and has time to save its cookies.
    command.process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(profile.log()?).spawn()
}
