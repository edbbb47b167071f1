//! From Bevy's types to pavesa's. Each has its own version of glam.

use bevy::prelude::*;
use pavesa::glam;

pub(crate) trait ToPavesa {
    type Same;

    fn to_pavesa(self) -> Self::Same;
}

macro_rules! by_array {
    ($($kind:ident),*) => {$(
        impl ToPavesa for $kind {
            type Same = glam::$kind;

            fn to_pavesa(self) -> Self::Same {
                glam::$kind::from_array(self.to_array())
            }
        }
    )*};
}

by_array!(Quat, UVec2, Vec2, Vec3, Vec4);

impl ToPavesa for Mat4 {
    type Same = glam::Mat4;

    fn to_pavesa(self) -> Self::Same {
        glam::Mat4::from_cols_array(&self.to_cols_array())
    }
}

impl ToPavesa for LinearRgba {
    type Same = pavesa::scene::Color;

    fn to_pavesa(self) -> Self::Same {
        pavesa::scene::Color(self.to_vec4().to_pavesa())
    }
}

impl ToPavesa for Transform {
    type Same = pavesa::Transform;

    fn to_pavesa(self) -> Self::Same {
        let Self { translation, rotation, scale } = with_one_scale(self);
        pavesa::Transform { rotation: rotation.to_pavesa(), position: translation.to_pavesa(), scale: scale.x }
    }
}

/// An effect cannot be mirrored. So it keeps the entity's X and Y, and its Z is whichever goes with those.
pub(crate) fn unmirrored(transform: &GlobalTransform) -> Transform {
    let mut affine = transform.affine();
    affine.matrix3.z_axis *= affine.matrix3.determinant().signum();
    GlobalTransform::from(affine).compute_transform()
}

/// As an effect takes it. One that is scaled to nothing has no rotation left, and is only very small.
pub(crate) fn with_one_scale(transform: Transform) -> Transform {
    let rotation = if transform.rotation.is_finite() { transform.rotation } else { Quat::IDENTITY };
    transform.with_rotation(rotation).with_scale(Vec3::splat(transform.scale.abs().max_element().max(1e-6)))
}

pub(crate) fn from_pavesa(vector: glam::Vec3) -> Vec3 {
    Vec3::from_array(vector.to_array())
}
