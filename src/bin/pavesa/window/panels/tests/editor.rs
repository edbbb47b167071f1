//! The outline, the timeline, the handles and the keys.

use egui::Pos2;
use pavesa::{
    glam::Vec3,
    scene::{ForceKind, Solid},
};

use super::*;
use crate::window::{
    items::List,
    panels::{groups, schema, view::SceneView},
    player::Looping,
    starters::STARTERS,
};

const ROCKET: &str = "camera = { position = [0, 0, 10] }

# It flies.
[[emitter]]
name = 'shell'
bursts = [{ count = 1, time = 1 }]
on_death = { emitter = 'stars', count = 9 }

# They fall.
[[emitter]]
name = 'stars'

[emitter.shape]
type = 'ball'

[[force]]
type = 'gravity'
emitters = ['stars']
start = 1
duration = 2

[[collider]]
type = 'box'
center = [2, 1, 0]
";

fn rocket() -> (Window, tempfile::TempDir) {
    let (window, _, folder) = editing(ROCKET, Overrides::default());
    (window, folder)
}

fn scene(window: &Window) -> &Scene {
    assert_eq!(window.state().workspace.problem, None);
    &window.state().workspace.scene
}

fn select(window: &mut Window, name: &str) {
    window.get_by_role_and_label(Role::ListItem, name).click();
    window.run_steps(3);
}

fn on_screen(window: &Window, point: Vec3) -> Pos2 {
    SceneView::new(window.state().panels.scene_area, window.state().workspace.player.viewpoint).point(point).unwrap()
}

fn undoes_at_once(window: &mut Window) {
    click(window, "Undo");
    assert_eq!(text(window), ROCKET);
}

#[test]
fn renaming_copying_and_deleting_an_emitter_mend_what_names_it() {
    let (mut window, _folder) = rocket();
    let named = |window: &Window| {
        let links: Vec<_> = scene(window).emitters[0].on_death.iter().map(|link| link.emitter.clone()).collect();
        assert_eq!(scene(window).forces[0].emitters.as_ref(), Some(&links));
        links
    };
    select(&mut window, "stars");
    window.get_by_role_and_label(Role::TextInput, "emitter").focus();
    window.run_steps(2);
    press(&mut window, Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text("embers".to_owned()));
    press(&mut window, Modifiers::NONE, Key::Enter);
    assert_eq!(named(&window), ["embers"]);
    undoes_at_once(&mut window);

    click(&mut window, "Duplicate");
    assert_eq!(named(&window), ["stars", "stars 2"]);
    assert_eq!(scene(&window).emitters[1].shape, scene(&window).emitters[2].shape);
    select(&mut window, "stars");
    click(&mut window, "Delete");
    assert_eq!(named(&window), ["stars 2"]);
    assert!(text(&window).contains("# It flies.") && !text(&window).contains("# They fall."));
}

#[test]
fn a_reordered_emitter_takes_its_comment_and_its_tables_along() {
    let (mut window, _folder) = rocket();
    select(&mut window, "stars");
    click(&mut window, "Up");
    let expected = "# They fall.\n[[emitter]]\nname = 'stars'\n\n[emitter.shape]\ntype = 'ball'\n\n# It flies.\n[[emitter]]\nname = 'shell'";
    assert!(text(&window).contains(expected), "{}", text(&window));
    assert_eq!(window.state().workspace.selected, Some(Item { list: List::Emitter, index: 0 }));
    undoes_at_once(&mut window);
}

#[test]
fn a_mute_is_saved_and_a_solo_is_not() {
    let (mut window, _folder) = rocket();
    window.get_all_by_label("Solo").nth(1).unwrap().click();
    window.run_steps(3);
    let shell = &scene(&window).emitters[0];
    assert!(shell.enabled && shell.size == 0.0.into() && text(&window) == ROCKET, "a parent must run on, unseen");
    for solo in [1, 0] {
        window.get_all_by_label("Solo").nth(solo).unwrap().click();
        window.run_steps(3);
    }
    assert!(!scene(&window).emitters[1].enabled && scene(&window).forces[0].animation.enabled);

    click(&mut window, "Mute");
    assert!(text(&window).ends_with("enabled = false\n") && !scene(&window).colliders[0].animation.enabled);
    click(&mut window, "Mute");
    assert_eq!(text(&window), ROCKET);
}

#[test]
fn all_that_can_be_added_is_valid_and_the_starters_fit_together() {
    let (mut window, _folder) = rocket();
    for starter in STARTERS {
        assert_eq!(Scene::from_toml(&starter.text(), starter.name).unwrap().warnings, []);
        window.state_mut().workspace.add_starter(starter);
    }
    for path in [&["Emitter", "sparks"][..], &["Force", "vortex"], &["Collider", "mesh"], &["Light"]] {
        click(&mut window, "Add");
        for label in path {
            let is_named = |text: String| text.split(' ').next() == Some(label);
            let mut buttons =
                window.query_all_by(|node| node.role() == Role::Button && node.label().is_some_and(is_named));
            buttons.next_back().unwrap().click();
            drop(buttons);
            window.run_steps(3);
        }
    }
    let scene = scene(&window);
    assert_eq!((scene.emitters.len(), scene.colliders.len(), scene.light.point.len()), (3 + STARTERS.len(), 2, 1));
    let [.., own, vortex] = &scene.forces[..] else { panic!() };
    assert!(own.emitters == Some(vec!["sparks 2".to_owned()]) && matches!(vortex.kind, ForceKind::Vortex(_)));
}

#[test]
fn a_click_selects_and_each_handle_s_drag_is_one_undo() {
    let (mut window, _folder) = rocket();
    let edge = on_screen(&window, Vec3::new(2.5, 1.2, 0.5));
    drag(&mut window, edge, edge);
    assert_eq!(window.state().workspace.selected, Some(Item { list: List::Collider, index: 0 }));

    let middle = on_screen(&window, Vec3::new(2.0, 1.0, 0.0));
    let a_metre = on_screen(&window, Vec3::new(3.0, 1.0, 0.0)) - middle;
    let dragged = |window: &mut Window, tool: &str, from: egui::Vec2, to: egui::Vec2| {
        click(window, tool);
        assert!(!window.state().panels.leaves_to_the_camera(middle + from), "{tool}");
        drag(window, middle + from, middle + to);
        let Solid::Box { center, size, rotation, .. } = scene(window).colliders[0].solid else { panic!() };
        undoes_at_once(window);
        (center, size, rotation)
    };
    let right = vec2(55.0, 0.0);
    let center = dragged(&mut window, "Move", right, right + a_metre + vec2(0.0, 30.0)).0;
    assert!((center.x - 3.0).abs() < 0.02 && (center.y, center.z) == (1.0, 0.0), "{center}");
    assert!(dragged(&mut window, "Scale", right, 2.0 * right).1.abs_diff_eq(Vec3::new(2.0, 1.0, 1.0), 0.02));
    let rotation = dragged(&mut window, "Turn", vec2(49.5, -49.5), vec2(0.0, -70.0)).2;
    assert!(rotation.abs_diff_eq(Vec3::Z * 45.0, 1.0), "{rotation}");
}

#[test]
fn dragging_on_the_timeline_retimes_and_a_one_shot_loops() {
    let (mut window, _folder) = rocket();
    let [start, end] = window.state().workspace.loop_range().unwrap();
    assert!(start == 0.0 && (5.0..5.5).contains(&end), "{end}");

    let place = |window: &Window, label: &str| window.get_all_by_label(label).next().unwrap().rect().center();
    let a_second = (place(&window, "bar end") - place(&window, "bar start")) / 2.0;
    let timed = |window: &mut Window, from: Pos2| {
        drag(window, from, from + a_second / 2.0);
        let (burst, force) = (scene(window).emitters[0].bursts[0].time, scene(window).forces[0].animation.clone());
        undoes_at_once(window);
        (burst, force.start, force.duration.unwrap())
    };
    let [burst, first, last] = ["burst", "bar start", "bar end"].map(|label| place(&window, label));
    assert_eq!(timed(&mut window, burst), (1.5, 1.0, 2.0));
    assert_eq!(timed(&mut window, first + a_second), (1.0, 1.5, 2.0));
    assert_eq!(timed(&mut window, first), (1.0, 1.5, 1.5));
    assert_eq!(timed(&mut window, last), (1.0, 1.0, 2.5));

    let grip = place(&window, "loop start");
    drag(&mut window, grip, grip + a_second);
    assert_eq!(window.state().workspace.player.looping, Looping::Over([1.0, end]));
    click(&mut window, "Loop");
    assert_eq!(window.state().workspace.loop_range(), None);
}

#[test]
fn every_key_has_a_group_and_can_be_searched_for() {
    let grouped: Vec<&str> =
        groups::groups_of(List::Emitter).iter().flat_map(|group| group.keys()).chain(groups::IN_THE_OUTLINE).collect();
    let fields = schema::fields_of(schema::kind_of(List::Emitter), &Json::Null);
    assert!(grouped.len() == fields.len() && fields.iter().all(|field| grouped.contains(&field.key.as_str())));

    let (mut window, _folder) = rocket();
    assert!(window.query_by_label("sort_bias").is_none());
    window.get_by_label("Search").focus();
    window.event(egui::Event::Text("sort bias".to_owned()));
    window.run_steps(3);
    type_number(&mut window, "sort_bias", "2");
    assert!(scene(&window).emitters[0].sort_bias == 2.0 && window.query_by_label("lifetime").is_none());
}

#[test]
fn a_parameter_has_a_slider() {
    let (mut window, _, _folder) = editing("[parameters]\nheat = 2\n", Overrides::default());
    let track = window.get_by_role_and_label(Role::Slider, "heat").rect();
    drag(&mut window, track.center(), track.right_center() + vec2(20.0, 0.0));
    assert_eq!(text(&window), "[parameters]\nheat = 4\n");
}

#[test]
fn a_path_starts_where_its_emitter_is_and_a_link_names_another_emitter() {
    let (mut window, ..) =
        editing("[[emitter]]\nname = 'a'\nposition = [1, 2, 3]\n[[emitter]]\nname = 'b'", Overrides::default());
    for key in ["path", "on_death"] {
        window.get_by_role_and_label(Role::TextInput, "Search").focus();
        window.run_steps(2);
        press(&mut window, Modifiers::COMMAND, Key::A);
        window.event(egui::Event::Text(key.to_owned()));
        window.run_steps(3);
        window.get_by_role_and_label(Role::Button, key).click();
        window.run_steps(3);
    }
    let emitter = &scene(&window).emitters[0];
    assert_eq!((emitter.path[0].time, emitter.path[0].position), (0.0, Vec3::new(1.0, 2.0, 3.0)));
    assert_eq!(emitter.on_death[0].emitter, "b");
}

#[test]
fn a_waypoint_is_dragged_in_time_as_far_as_the_next() {
    let path = [1, 2].map(|time| format!("{{ time = {time}, position = [{time}, 0, 0] }}")).join(", ");
    let (mut window, ..) = editing(&format!("[[emitter]]\npath = [{path}]"), Overrides::default());
    let first = window.get_all_by_label("waypoint").next().unwrap().rect().center();
    drag(&mut window, first, first + vec2(400.0, 0.0));
    let times: Vec<f64> = scene(&window).emitters[0].path.iter().map(|waypoint| waypoint.time).collect();
    assert_eq!(times, [2.0, 2.0]);
}
