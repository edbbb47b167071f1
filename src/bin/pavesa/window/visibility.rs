//! Whether any of the window can be seen.

use winit::window::Window;

pub struct Visibility {
    /// As winit last said.
    pub is_occluded: bool,
    #[cfg(target_os = "linux")]
    x11: Option<(x11rb::rust_connection::RustConnection, u32)>,
}

impl Visibility {
    pub fn new(#[cfg_attr(not(target_os = "linux"), expect(unused))] window: &Window) -> Self {
        Self {
            is_occluded: false,
            #[cfg(target_os = "linux")]
            x11: {
                use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
                match window.window_handle().map(|handle| handle.as_raw()) {
                    Ok(RawWindowHandle::Xlib(handle)) => {
                        x11rb::connect(None).ok().map(|it| (it.0, handle.window as u32))
                    }
                    _ => None,
                }
            },
        }
    }

    pub fn is_hidden(&self, window: &Window) -> bool {
        let is_empty = window.inner_size().width == 0 || window.inner_size().height == 0;
        is_empty || self.is_occluded || window.is_minimized() == Some(true) || self.is_unmapped()
    }

    /// winit says nothing when X11 unmaps a window, as it does for one on another desktop.
    fn is_unmapped(&self) -> bool {
        #[cfg(target_os = "linux")]
        if let Some((connection, window)) = &self.x11 {
            use x11rb::protocol::xproto::{ConnectionExt, MapState};
            let attributes = connection.get_window_attributes(*window).ok().and_then(|cookie| cookie.reply().ok());
            return attributes.is_some_and(|it| it.map_state != MapState::VIEWABLE);
        }
        false
    }
}
