//! Transfer speed against size, as an SVG.

use crate::table;

const PANELS: [&str; 2] = ["Host to device", "Device to host"];
const SERIES: [(&str, &str); 3] = [
    ("clbind, PinnedVec", "#009e73"),
    ("clbind, ordinary slice", "#0072b2"),
    ("The plain call that opencl3 and ocl make", "#d55e00"),
];
const WIDTH: f64 = 350.0;
const TOP: f64 = 70.0;
const BOTTOM: f64 = 310.0;

pub struct Point {
    pub size: usize,
    /// GB/s, by panel and series.
    pub speeds: [[f64; 3]; 2],
}

/// `points` are in the order of their sizes, which are powers of two.
pub fn draw(device: &str, points: &[Point]) -> String {
    let speeds = points.iter().flat_map(|point| point.speeds.as_flattened());
    let step = (speeds.copied().fold(0.0, f64::max) / 30.0).ceil() * 5.0;
    let y = |speed: f64| BOTTOM - (BOTTOM - TOP) * speed / (6.0 * step);
    let (first, last) = (
        points[0].size.ilog2(),
        points[points.len() - 1].size.ilog2(),
    );
    let device = device.replace('&', "&amp;").replace('<', "&lt;");

    let mut svg = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 380" font-family="sans-serif" font-size="12">"#.into(),
        r#"<rect width="860" height="380" fill="white"/>"#.into(),
        format!(r#"<text x="20" y="26" font-size="15" font-weight="bold">Transfer speed in GB/s on {device}</text>"#),
    ];
    for (panel, title) in PANELS.iter().enumerate() {
        let left = 50.0 + 420.0 * panel as f64;
        let x = |power: u32| left + WIDTH * f64::from(power - first) / f64::from(last - first);
        svg.push(text(left, TOP - 14.0, "start", title));
        for speed in (0..=6).map(|line| f64::from(line) * step) {
            let y = y(speed);
            svg.push(format!(
                r##"<path d="M{left} {y:.1}h{WIDTH}" stroke="#ddd"/>"##
            ));
            svg.push(text(left - 8.0, y + 4.0, "end", &speed.to_string()));
        }
        for power in (first..=last).step_by(2) {
            svg.push(text(
                x(power),
                BOTTOM + 18.0,
                "middle",
                &table::bytes(1 << power).replace(' ', ""),
            ));
        }
        for (series, (_, colour)) in SERIES.iter().enumerate() {
            let corner = |point: &Point| {
                format!(
                    "{:.1},{:.1}",
                    x(point.size.ilog2()),
                    y(point.speeds[panel][series])
                )
            };
            svg.push(line(
                &points.iter().map(corner).collect::<Vec<_>>().join(" "),
                colour,
            ));
        }
    }
    for (series, (name, colour)) in SERIES.iter().enumerate() {
        let left = 50.0 + 200.0 * series as f64;
        svg.push(line(&format!("{left},358 {},358", left + 24.0), colour));
        svg.push(text(left + 30.0, 362.0, "start", name));
    }
    svg.join("\n") + "\n</svg>\n"
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{words}</text>"#)
}

fn line(corners: &str, colour: &str) -> String {
    format!(r#"<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2.5"/>"#)
}
