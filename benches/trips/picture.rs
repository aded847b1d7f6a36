//! A picture of a trip: replans in grey, the first plan in red, and the way driven and the body in blue.

use astar_planner::internals::*;
use tiny_skia::{Color, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

use crate::simulator::{Log, Site};

const SIDE: f32 = 1100.0;

/// It shows the whole trip if that has arrived, and else where it ended.
pub fn draw(site: &Site, log: &Log) -> image::RgbaImage {
    let (geometry, costs) = (site.costmap.geometry(), site.costmap.view());
    let shown = &log.poses[if log.has_arrived { 0 } else { log.poses.len().saturating_sub(100) }..];
    let window = Window::around(shown.iter().filter_map(|pose| geometry.cell_at(pose.position)))
        .grown((2.0 / geometry.resolution()) as i32);
    let scale = SIDE / window.width().max(window.height()) as f32;
    let [width, height] = [window.width(), window.height()].map(|cells| cells as f32 * scale);
    let to_pixels =
        Transform::from_row(scale, 0.0, 0.0, -scale, -scale * window.min.x as f32, scale * window.end.y as f32);
    let mut pixels = Pixmap::new(width as u32, height as u32).unwrap();
    pixels.fill(Color::WHITE);
    for cell in window.intersection(geometry.window()).cells().filter(|&cell| costs.cost(cell) == LETHAL) {
        pixels.fill_rect(
            Rect::from_xywh(cell.x as f32, cell.y as f32, 1.0, 1.0).unwrap(),
            &Paint::default(),
            to_pixels,
            None,
        );
    }
    let mut line = |points: &mut dyn Iterator<Item = Point>, [red, green, blue]: [u8; 3], width: f32| {
        let mut path = PathBuilder::new();
        for point in points.map(|point| geometry.to_grid(point)) {
            (if path.is_empty() { PathBuilder::move_to } else { PathBuilder::line_to })(
                &mut path,
                point.x as f32,
                point.y as f32,
            );
        }
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, 255);
        if let Some(path) = path.finish() {
            pixels.stroke_path(&path, &paint, &Stroke { width: width / scale, ..Stroke::default() }, to_pixels, None);
        }
    };
    for (index, plan) in log.plans.iter().enumerate().rev() {
        line(&mut plan.poses.iter().map(|pose| pose.position), if index == 0 { [230, 0, 0] } else { [170; 3] }, 2.0);
    }
    let corners = site.settings.robot.footprint.as_ref().map_or(&[][..], Footprint::corners);
    for pose in shown.iter().rev().step_by(20) {
        line(&mut corners.iter().chain(corners.first()).map(|&corner| pose.transform(corner)), [120, 160, 240], 1.0);
    }
    line(&mut log.poses.iter().map(|pose| pose.position), [20, 70, 220], 2.0);
    if let Some(contact) = log.contact {
        line(&mut [-0.04, 0.04].into_iter().map(|shift| contact + Vector::new(shift, 0.0)), [235, 0, 200], 12.0);
    }
    image::RgbaImage::from_raw(pixels.width(), pixels.height(), pixels.take()).unwrap()
}
