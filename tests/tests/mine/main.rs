#![allow(dead_code)]
#[path="../all/host/mod.rs"] mod host;
#[path="../all/matching/mod.rs"] mod matching;
#[path="../all/retarget/mod.rs"] mod retarget;
#[path="../all/frozen.rs"] mod frozen;
#[path="../all/detail.rs"] mod detail;
#[path="../all/camera.rs"] mod camera;
#[path="../all/world.rs"] mod world;
#[path="../all/kernels.rs"] mod kernels;
