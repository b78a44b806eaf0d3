//! Checks that phones' TCP connections to the relay get BBR.

use transom_spec::{Origin, relay::Congestion};

use super::{fetch::fetch, report::Report};

/// Reports nothing if the relay doesn't say, as an old one or one behind a distant proxy doesn't.
pub async fn check(report: &mut Report, relay: &Origin) {
    let Ok(answer) = fetch(relay, "/healthz").await else { return };
    let value = answer.headers().get(Congestion::HEADER).and_then(|it| it.to_str().ok());
    match value.and_then(Congestion::decode) {
        Some(congestion) if congestion.is_bbr() => report.fine("BBR", congestion.finding()),
        Some(congestion) => report.problem(false, "BBR", congestion.finding(), congestion.remedy()),
        None => {}
    }
}
