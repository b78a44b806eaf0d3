//! Reads Linux's `/sys/class/power_supply`, which has a directory for each battery and charger.

use std::{fs, path::Path};

/// Whether the supplies listed in `directory` show a computer that isn't draining a battery.
pub fn is_on_mains(directory: &Path) -> bool {
    let supplies = fs::read_dir(directory).into_iter().flatten().flatten().map(|it| it.path());
    // The battery of a mouse or a headset has the scope `Device`.
    let own = supplies.filter(|it| !has(it, "scope", "Device") && !has(it, "present", "0"));
    let (batteries, chargers): (Vec<_>, Vec<_>) =
        own.partition(|it| has(it, "type", "Battery") || has(it, "type", "UPS"));
    let online: Vec<_> = chargers.iter().filter(|it| !has(it, "online", "0")).collect();
    let any_battery_is = |status| batteries.iter().any(|it| has(it, "status", status));

    if batteries.is_empty() || online.iter().any(|it| has(it, "type", "Mains")) {
        return true;
    }
    // A USB port may also be online while it gives power, so the batteries have the first word.
    !any_battery_is("Discharging")
        && (any_battery_is("Charging") || !online.is_empty() || chargers.is_empty())
}

fn has(supply: &Path, attribute: &str, value: &str) -> bool {
    fs::read_to_string(supply.join(attribute)).is_ok_and(|text| text.trim() == value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_computer_that_drains_its_own_battery_is_off_mains() {
        let (plugged, unplugged) = ("type=Mains online=1", "type=Mains online=0");
        let (usb, empty_usb) = ("type=USB online=1", "type=USB online=0");
        let (draining, full) = ("type=Battery status=Discharging", "type=Battery status=Full");
        let cases: [(&[&str], bool); 13] = [
            (&[], true),
            (&[empty_usb], true),
            (&["type=Battery scope=Device status=Discharging", empty_usb], true),
            (&["type=Battery present=0 status=Unknown", empty_usb], true),
            (&[draining, plugged], true),
            (&[full, unplugged, usb], true),
            (&["type=Battery status=Charging", unplugged], true),
            (&[full], true),
            (&[draining], false),
            (&[full, unplugged], false),
            (&[full, draining, unplugged], false),
            (&[draining, unplugged, usb], false),
            (&["type=UPS status=Discharging"], false),
        ];
        for (supplies, expected) in cases {
            let directory = tempfile::tempdir().unwrap();
            for (index, attributes) in supplies.iter().enumerate() {
                let supply = directory.path().join(index.to_string());
                fs::create_dir(&supply).unwrap();
                for (name, value) in attributes.split(' ').filter_map(|it| it.split_once('=')) {
                    fs::write(supply.join(name), format!("{value}\n")).unwrap();
                }
            }
            assert_eq!(is_on_mains(directory.path()), expected, "{supplies:?}");
        }
    }
}
