//! Draws precision against coverage.

use anyhow::Result;
use phog_types::{Tier, place::PlaceKind};
use plotters::prelude::*;

use super::Report;

const LOWEST_PRECISION: f64 = 0.75;
const MARK_COLOURS: [RGBColor; 3] = [BLACK, RGBColor(0, 158, 115), RGBColor(204, 121, 167)];

/// An SVG with one panel for parameters and one for returns.
pub fn plot(report: &Report) -> Result<String> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (860, 360)).into_drawing_area();
    area.fill(&WHITE)?;
    for (panel, (place, title)) in area
        .split_evenly((1, 2))
        .iter()
        .zip([(PlaceKind::Parameter, "Parameters"), (PlaceKind::Return, "Returns")])
    {
        let mut chart = ChartBuilder::on(panel)
            .caption(title, ("sans-serif", 20))
            .margin(14)
            .x_label_area_size(40)
            .y_label_area_size(52)
            .build_cartesian_2d(0.0..1.0, LOWEST_PRECISION..1.0)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .x_desc("coverage")
            .y_desc("precision")
            .label_style(("sans-serif", 14))
            .draw()?;
        for curve in report.curves.iter().filter(|curve| curve.place == place) {
            let style = if curve.tier == Tier::Robust {
                RGBColor(0, 90, 181)
            } else {
                RGBColor(220, 110, 0)
            }
            .stroke_width(2);
            let points = curve
                .points
                .iter()
                .copied()
                .filter(|&(_, precision)| precision >= LOWEST_PRECISION);
            chart
                .draw_series(LineSeries::new(points, style))?
                .label(format!("{} stage", curve.tier.name()))
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        }
        let marks = report.places.get(&place).into_iter().flatten().zip(MARK_COLOURS);
        for ((&who, figures), colour) in
            marks.filter(|((_, figures), _)| figures.precision >= LOWEST_PRECISION)
        {
            let dot = colour.filled();
            chart
                .draw_series([Circle::new((figures.coverage, figures.precision), 4, dot)])?
                .label(who)
                .legend(move |(x, y)| Circle::new((x + 9, y), 4, dot));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::LowerLeft)
            .background_style(WHITE)
            .label_font(("sans-serif", 14))
            .draw()?;
    }
    area.present()?;
    drop(area);
    Ok(svg)
}
