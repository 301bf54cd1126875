//! The `sinew` command. Each subcommand is a file with its `Args` and its `run`.

mod bake;
mod bind;
mod check;
mod decompose;
mod demo;
mod depfile;
mod destination;
mod diagram;
mod export;
mod init;
mod input;
mod inspect;
mod learn;
mod open;
mod output;
mod overwrite;
mod picture;
mod play;
mod poses;
mod profile;
mod progress;
mod reference;
mod render;
mod retarget;
mod sample;
mod schema;
mod simulate;
mod subject;
mod values;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
pub use play::try_script;
pub use simulate::try_scene;

use crate::Result;

macro_rules! commands {
    ($($name:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        enum Command {
            $($name($module::Args),)*
        }

        impl Command {
            fn run(self) -> Result<()> {
                match self {
                    $(Self::$name(args) => $module::run(args),)*
                }
            }
        }
    };
}

commands! {
    Demo => demo,
    Init => init,
    Bake => bake,
    Retarget => retarget,
    Inspect => inspect,
    Sample => sample,
    Render => render,
    Play => play,
    Simulate => simulate,
    Check => check,
    Verify => verify,
    Export => export,
    Decompose => decompose,
    Profile => profile,
    Bind => bind,
    Poses => poses,
    Learn => learn,
    Schema => schema,
}

/// Bakes skeletal animation into packs, and looks inside them
#[derive(Parser)]
#[command(
    name = "sinew",
    version,
    after_help = "\
Example:
  sinew bake hero.glb -o hero.sinew
  sinew inspect hero.sinew

Exit status: 0 done, 1 bad input, 2 bad usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// The text of `docs/commands.md`.
pub fn reference_page() -> String {
    reference::page(Cli::command())
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::report("error", &error);
            ExitCode::FAILURE
        }
    }
}
