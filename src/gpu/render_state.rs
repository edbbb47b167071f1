//! The parts of a render pipeline that are not shaders.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RenderState {
    pub buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    pub primitive: wgpu::PrimitiveState,
    /// One for each colour attachment of the pass.
    pub colors: Vec<Option<wgpu::ColorTargetState>>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub sample_count: u32,
}
