//! What viewers are given to draw.

use astar_planner::internals::*;

const NO_ATTEMPT: Option<&Attempt<Costmap>> = None;

#[test]
fn blank_text_and_empty_sets_delete_their_markers() {
    let geometry = Geometry::new(10, 10, 0.1, Pose::new(0.0, 0.0, 0.0)).ok();
    let scene = Scene { status: " \n\t".into(), goal: Some(Pose::new(1e300, 0.0, 0.0)), ..Scene::default() };
    let markers = scene.markers(geometry.as_ref(), NO_ATTEMPT, 1.0);
    assert_eq!(markers.iter().map(|marker| &marker.figure).collect::<Vec<_>>(), [&Figure::Nothing; 9]);
}

#[test]
fn text_is_wrapped_and_made_ascii() {
    let scene = Scene { status: format!("no frame 'küche'\n\n{}", "word ".repeat(13)), ..Scene::default() };
    let Figure::Text { text, .. } = scene.markers(None, NO_ATTEMPT, 1.0).remove(4).figure else { panic!("no text") };
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines, ["no frame 'k?che'", &["word"; 12].join(" "), "word"]);
}

fn random_set(random: &mut fastrand::Rng) -> CellSet {
    let corner = Cell::new(random.i32(0..40), random.i32(0..40));
    let mut set = CellSet::new(Window::new(corner, random.i32(1..150), random.i32(1..70)));
    let density = random.f64();
    set.window().cells().filter(|_| random.f64() < density).for_each(|cell| set.insert(cell));
    set
}

fn sorted(cells: impl Iterator<Item = Cell>) -> Vec<Cell> {
    let mut cells: Vec<_> = cells.collect();
    cells.sort();
    cells
}

#[test]
fn a_cover_within_the_limit_has_each_cell_once_and_no_other() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let set = random_set(&mut random);
        let [rectangles] = cover([&set], usize::MAX);
        assert_eq!(sorted(rectangles.into_iter().flat_map(Window::cells)), sorted(set.cells()));
    }
}

#[test]
fn a_coarse_cover_keeps_to_the_limit_and_loses_no_cell() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..50 {
        let sets = [random_set(&mut random), random_set(&mut random)];
        let covers = cover(sets.each_ref(), 20);
        assert!(covers.iter().flatten().count() <= 20);
        for (set, rectangles) in sets.iter().zip(covers) {
            assert!(set.cells().all(|cell| rectangles.iter().filter(|one| one.contains(cell)).count() == 1));
            assert!(rectangles.iter().all(|&one| one.intersection(set.window()) == one));
        }
    }
}

#[test]
fn a_solid_block_is_one_rectangle() {
    let mut set = CellSet::new(Window::new(Cell::new(3, 5), 200, 100));
    set.window().cells().for_each(|cell| set.insert(cell));
    assert_eq!(cover([&set], 10), [[set.window()]]);
}
