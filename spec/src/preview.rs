//! The files by which the app and the preview origin find each other, as `forward.md` describes.

use serde::{Deserialize, Serialize};

use crate::Origin;

/// The name of [`AppConfig`]'s file, beside the app's page.
pub const APP_CONFIG: &str = "preview.json";
/// The name of [`PreviewConfig`]'s file, at the root of the preview origin.
pub const PREVIEW_CONFIG: &str = "transom-preview.json";

/// Tells the app where previews run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AppConfig {
    /// The preview origin.
    pub origin: Origin,
}

/// Tells the preview's bootstrap which page may use it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PreviewConfig {
    /// The app's origin.
    pub app: Origin,
}

/// Whether a file of the web build belongs on the preview origin, and not on the app's.
pub fn is_preview_file(name: &str) -> bool {
    name.starts_with("transom-preview")
}
