//! What viewers are given to draw.

use astar_planner::internals::*;

const NO_ATTEMPT: Option<&Attempt<Costmap>> = None;

fn find(markers: &[Marker], namespace: &str, id: i32) -> Marker {
    markers.iter().find(|marker| (marker.namespace, marker.id) == (namespace, id)).unwrap().clone()
}

/// The lowest and the highest coordinates of a marker's triangles, in the map's frame.
fn extent(marker: &Marker) -> (GridPoint, GridPoint) {
    let Figure::Triangles(corners) = &marker.figure else { panic!("{marker:?} has no triangles") };
    bounds(corners.iter().map(|&corner| marker.pose.transform(corner)).map(|at| GridPoint::new(at.x, at.y)))
}

fn text_height(marker: &Marker) -> Option<f64> {
    if let Figure::Text { height, .. } = marker.figure { Some(height) } else { None }
}

/// A square hall of 100 m, for the default robot.
fn hall() -> Costmap {
    let grid = OccupancyGrid::new(Geometry::new(1000, 1000, 0.1, Pose::default()).unwrap(), vec![0; 1_000_000]);
    Costmap::new(grid.unwrap(), &Robot::default(), &Inflation::default()).unwrap()
}

fn trip(costmap: &Costmap, start: Pose, goal: Pose) -> Vec<Marker> {
    let attempt = Planner::default().plan(costmap, &Request::new(start, goal));
    let scene = Scene { start: Some(start), goal: Some(goal), status: "word ".repeat(20), obstacle: None };
    scene.markers(Some(costmap.view()), Some(&attempt), 1.0)
}

#[test]
fn blank_text_and_empty_sets_delete_their_markers() {
    let scene = Scene { status: " \n\t".into(), goal: Some(Pose::new(1e300, 0.0, 0.0)), ..Scene::default() };
    let markers = scene.markers(None, NO_ATTEMPT, 1.0);
    assert_eq!(markers.iter().map(|marker| &marker.figure).collect::<Vec<_>>(), [&Figure::Nothing; 13]);
}

#[test]
fn text_is_wrapped_and_made_ascii() {
    let scene = Scene { status: format!("no frame 'küche'\n\n{}", "word ".repeat(10)), ..Scene::default() };
    let Figure::Text { text, .. } = find(&scene.markers(None, NO_ATTEMPT, 1.0), "status", 0).figure else {
        panic!("no text")
    };
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines, ["no frame 'k?che'", &["word"; 9].join(" "), "word"]);
}

#[test]
fn a_point_and_a_length_are_not_split_over_lines() {
    for (before, end) in [(38, "(1.00, 2.00)"), (41, "0.50 m")] {
        let scene = Scene { status: format!("{} {end}", "x".repeat(before)), ..Scene::default() };
        let figure = find(&scene.markers(None, NO_ATTEMPT, 1.0), "status", 0).figure;
        assert!(matches!(figure, Figure::Text { text, .. } if text.lines().last() == Some(end)));
    }
}

#[test]
fn the_overview_holds_the_known_cells_of_a_turned_map_and_not_its_canvas() {
    let geometry = Geometry::new(400, 400, 0.1, Pose::new(50.0, 0.0, std::f64::consts::FRAC_PI_2)).unwrap();
    let (known, robot) = (Window::new(Cell::new(20, 300), 100, 50), Robot::default());
    let overview = |known: Window| {
        let costs: Vec<_> =
            geometry.window().cells().map(|cell| if known.contains(cell) { 0 } else { UNKNOWN }).collect();
        Overview::of(CostView::new(&geometry, &costs, &robot))
    };
    assert!(overview(known).centre.distance(Point::new(17.5, 7.0)) < 1e-9);
    assert!((10.5..12.0).contains(&overview(known).height));
    assert!(overview(known).is_like(overview(known.grown(1))) && !overview(known).is_like(overview(known.grown(20))));
    assert_eq!(overview(Window::default()), overview(geometry.window()));
}

#[test]
fn the_label_is_in_view_beside_the_goal_and_hides_neither_it_nor_the_path() {
    let hall = hall();
    let [low, _, high, _] = Overview::of(hall.view()).corners();
    for (start, goal) in [((50.0, 95.0), (50.0, 30.0)), ((50.0, 50.0), (99.0, 99.0)), ((50.0, 50.0), (1.0, 1.0))] {
        let [start, goal] = [start, goal].map(|(x, y)| GridPoint::new(x, y));
        let markers = trip(&hall, Pose::new(start.x, start.y, 0.0), Pose::new(goal.x, goal.y, 0.0));
        let (from, to) = extent(&find(&markers, "status", 4));
        assert!(
            from >= GridPoint::new(low.x - 1e-9, low.y - 1e-9) && to <= GridPoint::new(high.x + 1e-9, high.y + 1e-9)
        );
        let gap = |point: GridPoint| (point.sup(&from).inf(&to) - point).norm();
        assert!((1.0..8.0).contains(&gap(goal)), "{} m from {goal}", gap(goal));
        assert!((0..100).all(|step| gap(start.lerp(&goal, f64::from(step) / 100.0)) > 0.0));
        assert_eq!(find(&markers, "status", 6).figure, Figure::Nothing);
    }
}

#[test]
fn a_short_trip_on_a_large_map_has_a_small_label_and_a_banner() {
    let markers = trip(&hall(), Pose::new(50.0, 50.0, 0.0), Pose::new(54.0, 50.0, 0.0));
    let [label, banner] = [0, 6].map(|id| find(&markers, "status", id));
    assert!(text_height(&label).unwrap() < 0.3 && label.pose.position.distance(Point::new(54.0, 50.0)) < 2.0);
    assert!(text_height(&banner).unwrap() > 2.0 && banner.pose.position.y > 95.0);
}

#[test]
fn open_cells_are_drawn_in_blocks_that_show_on_a_large_map() {
    let markers = trip(&hall(), Pose::new(5.0, 5.0, 0.0), Pose::new(95.0, 70.0, 0.0));
    let Figure::Triangles(corners) = find(&markers, "open", 0).figure else { panic!("no open cells") };
    let sides = corners.chunks(6).map(|tile| (tile[2] - tile[0]).min());
    // The edge of the searched area may cut a block short.
    assert!(sides.clone().filter(|&side| side > 0.35).count() * 10 > sides.count() * 9);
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
        let [rectangles] = cover([(&set, 1)], usize::MAX);
        assert_eq!(sorted(rectangles.into_iter().flat_map(Window::cells)), sorted(set.cells()));
    }
}

#[test]
fn a_coarse_cover_keeps_to_the_limit_and_loses_no_cell() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..50 {
        let sets = [random_set(&mut random), random_set(&mut random)];
        let covers = cover(sets.each_ref().map(|set| (set, 1)), 20);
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
    assert_eq!(cover([(&set, 1)], 10), [[set.window()]]);
}
