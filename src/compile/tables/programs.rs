//! Joins the emitters' own WGSL to pavesa's, each piece as a module with names of its own.

use std::collections::HashMap;

use crate::{compile::pool::PoolMember, scene::Program};

#[derive(Default)]
pub(super) struct Programs {
    modules: Vec<Module>,
    /// By effect, program and the names of its textures.
    numbers: HashMap<(usize, Program, Vec<String>), u32>,
}

struct Module {
    text: String,
    shades: bool,
}

/// A program's number, counted from 1, for each shader that calls it. It is 0 for one that does not.
#[derive(Default)]
pub(super) struct ProgramNumbers {
    pub in_step: u32,
    pub in_fragment: u32,
}

impl Programs {
    pub fn add(&mut self, member: &PoolMember) -> ProgramNumbers {
        let Some(program) = &member.emitter.wgsl else { return ProgramNumbers::default() };
        let key = (member.effect, program.clone(), member.emitter.textures.keys().cloned().collect());
        let number = *self.numbers.entry(key).or_insert_with_key(|(_, _, textures)| {
            let text = program.module(&member.compiled.scene.parameters, textures).expect("the scene is valid");
            self.modules.push(Module { text, shades: program.shades() });
            self.modules.len() as u32
        });
        ProgramNumbers {
            in_step: if program.simulates() { number } else { 0 },
            in_fragment: if program.shades() { number } else { 0 },
        }
    }

    /// Each program's, and one that calls them by number.
    pub fn files(&self) -> Vec<(String, String)> {
        let mut files = Vec::new();
        let mut births = String::new();
        let mut updates = String::new();
        let mut shades = String::new();
        // Not a switch: FXC fails on a loop inside one.
        for (module, number) in self.modules.iter().zip(1..) {
            let path = format!("package::generated::program_{number}");
            births += &format!("if program == {number}u {{ {path}::pavesa_birth(p, dt); }}");
            updates += &format!("if program == {number}u {{ {path}::pavesa_update(p, dt); }}");
            if module.shades {
                shades += &format!("if program == {number}u {{ return {path}::pavesa_shade(f); }}");
            }
            files.push((format!("program_{number}"), module.text.clone()));
        }
        let index = format!(
            "import package::simulate::custom::particle::Particle;
            import package::render::detail::fragment::Fragment;
            fn run_birth(program: u32, p: ptr<function, Particle>, dt: f32) {{ {births} }}
            fn run_update(program: u32, p: ptr<function, Particle>, dt: f32) {{ {updates} }}
            fn run_shade(program: u32, f: Fragment) -> vec4f {{ {shades} return f.color; }}"
        );
        files.push(("programs".to_owned(), index));
        files
    }
}
