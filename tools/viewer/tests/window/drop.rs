//! Drops a file on the window as a file manager does, by the XDND protocol.

use std::path::Path;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent,
    WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use crate::window::Window;

const VERSION: u32 = 5;

impl Window {
    pub fn drop_file(&self, path: &Path) {
        let (x, target) = (&self.x, self.xdotool(&["getwindowfocus", "-f"]).trim().parse::<u32>().unwrap());
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let (source, root, list) = (x.generate_id().unwrap(), x.setup().roots[0].root, atom("text/uri-list"));
        x.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default())
            .unwrap();
        x.set_selection_owner(source, atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap();
        let tell = |message: &str, data: [u32; 5]| {
            let event = ClientMessageEvent::new(32, target, atom(message), data);
            x.send_event(false, target, EventMask::NO_EVENT, event).unwrap().check().unwrap();
        };
        tell("XdndEnter", [source, VERSION << 24, list, 0, 0]);
        tell("XdndPosition", [source, 0, 600 << 16 | 300, x11rb::CURRENT_TIME, atom("XdndActionCopy")]);

        let request = self.wait("a request for the file's name", || match x.poll_for_event().unwrap()? {
            Event::SelectionRequest(request) => Some(request),
            _ => None,
        });
        let text: String = format!("file://{}\r\n", path.display());
        x.change_property8(PropMode::REPLACE, request.requestor, request.property, list, text.as_bytes())
            .unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: request.time,
            requestor: request.requestor,
            selection: request.selection,
            target: list,
            property: request.property,
        };
        x.send_event(false, request.requestor, EventMask::NO_EVENT, answer).unwrap();
        tell("XdndDrop", [source, 0, x11rb::CURRENT_TIME, 0, 0]);
    }
}
