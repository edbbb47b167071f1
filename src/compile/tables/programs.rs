//! Joins the emitters' own WGSL to the simulation's, each piece as a module with names of its own.

use std::collections::HashMap;

use crate::{compile::pool::PoolMember, scene::Program};

#[derive(Default)]
pub(super) struct Programs {
    modules: Vec<String>,
    numbers: HashMap<(usize, Program), u32>,
}

impl Programs {
    /// The program's number, counted from 1, or 0 if the emitter has none.
    pub fn add(&mut self, member: &PoolMember) -> u32 {
        let Some(program) = &member.emitter.wgsl else { return 0 };
        *self.numbers.entry((member.effect, program.clone())).or_insert_with(|| {
            self.modules.push(program.module(&member.compiled.scene.parameters).expect("the scene is valid"));
            self.modules.len() as u32
        })
    }

    /// Each program's, and one that calls them by number.
    pub fn files(&self) -> Vec<(String, String)> {
        // Not a switch: FXC fails on a loop inside one.
        let runner = |function: &str| {
            let branch = |number| {
                format!("if program == {number}u {{ package::generated::program_{number}::pavesa_{function}(p, dt); }}")
            };
            let branches: String = (1..=self.modules.len()).map(branch).collect();
            format!("fn run_{function}(program: u32, p: ptr<function, Particle>, dt: f32) {{ {branches} }}")
        };
        let index =
            format!("import package::simulate::custom::particle::Particle;\n{}\n{}", runner("birth"), runner("update"));
        let modules =
            self.modules.iter().zip(1..).map(|(module, number)| (format!("program_{number}"), module.clone()));
        modules.chain([("programs".to_owned(), index)]).collect()
    }
}
