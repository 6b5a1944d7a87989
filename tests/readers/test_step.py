import sys

import numpy as np
import pytest
from readers.samples import area

import planecut as pc
from planecut.base import jobs
from planecut.readers import load

pytest.importorskip("cascadio")

MILLIMETRES = "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.))"
INCHES = "(CONVERSION_BASED_UNIT('INCH',#41) LENGTH_UNIT() NAMED_UNIT(#42))"


def disc(unit=MILLIMETRES):
    """A flat disc of radius 10, at z = 3."""
    return f"""ISO-10303-21;
HEADER;
FILE_DESCRIPTION((''),'2;1');
FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));
ENDSEC;
DATA;
#1=APPLICATION_CONTEXT('');
#2=PRODUCT_CONTEXT('',#1,'mechanical');
#3=PRODUCT('washer','washer','',(#2));
#4=PRODUCT_DEFINITION_FORMATION('','',#3);
#5=PRODUCT_DEFINITION_CONTEXT('part definition',#1,'design');
#6=PRODUCT_DEFINITION('','',#4,#5);
#7=PRODUCT_DEFINITION_SHAPE('','',#6);
#8=SHAPE_DEFINITION_REPRESENTATION(#7,#9);
#9=MANIFOLD_SURFACE_SHAPE_REPRESENTATION('',(#10),#30);
#10=SHELL_BASED_SURFACE_MODEL('',(#11));
#11=OPEN_SHELL('',(#12));
#12=ADVANCED_FACE('',(#13),#20,.T.);
#13=FACE_OUTER_BOUND('',#14,.T.);
#14=EDGE_LOOP('',(#15));
#15=ORIENTED_EDGE('',*,*,#16,.T.);
#16=EDGE_CURVE('',#17,#17,#19,.T.);
#17=VERTEX_POINT('',#18);
#18=CARTESIAN_POINT('',(10.,0.,3.));
#19=CIRCLE('',#21,10.);
#20=PLANE('',#21);
#21=AXIS2_PLACEMENT_3D('',#22,#23,#24);
#22=CARTESIAN_POINT('',(0.,0.,3.));
#23=DIRECTION('',(0.,0.,1.));
#24=DIRECTION('',(1.,0.,0.));
#30=(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT((#32,#31))
REPRESENTATION_CONTEXT('',''));
#31={unit};
#32=(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.));
#40={MILLIMETRES};
#41=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#40);
#42=DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);
#50=MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',(#51),#30);
#51=STYLED_ITEM('',(#52),#12);
#52=PRESENTATION_STYLE_ASSIGNMENT((#53));
#53=SURFACE_STYLE_USAGE(.BOTH.,#54);
#54=SURFACE_SIDE_STYLE('',(#55));
#55=SURFACE_STYLE_FILL_AREA(#56);
#56=FILL_AREA_STYLE('',(#57));
#57=FILL_AREA_STYLE_COLOUR('',#58);
#58=COLOUR_RGB('',0.8,0.4,0.2);
ENDSEC;
END-ISO-10303-21;
"""


@pytest.mark.parametrize(("unit", "name"), [(MILLIMETRES, "mm"), (INCHES, "in")], ids=["mm", "in"])
def test_coordinates_unit_name_and_colour(read, unit, name):
    scene = read("a.stp", disc(unit))
    assert (scene.unit, scene.part_names, scene.up.tolist()) == (name, ("washer",), [0, 0, 1])
    assert np.allclose(scene.bounds, [[-10, -10, 3], [10, 10, 3]], atol=0.03)
    assert area(scene) == pytest.approx(100 * np.pi, rel=0.003)
    assert np.allclose(scene.face_colors, [0.8, 0.4, 0.2, 1], atol=1e-3)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("END-ISO-10303-21;", "", "truncated"),
        ("ISO-10303-21", "", "not a STEP file"),
        ("#40=", "#39=DOCUMENT_FILE('b.stp','',$,$,'',$);\n#40=", "other files"),
        ("#19=CIRCLE('',#21,10.);", "#19=CIRCLE(((;", "Open CASCADE"),
    ],
)
def test_errors(read, capfd, old, new, cause):
    with pytest.raises(pc.ReadError, match=cause):
        read("a.step", disc().replace(old, new))
    assert capfd.readouterr() == ("", "")


def test_the_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "cascadio", None)
    monkeypatch.setitem(sys.modules, "OCP", None)
    with pytest.raises(pc.MissingExtraError, match=r"pip install 'planecut\[step\]'"):
        read("a.step", disc())


def test_meshing_can_be_stopped(read):
    def stop(stage, fraction):
        raise KeyboardInterrupt(stage)

    with jobs.progress(stop), pytest.raises(KeyboardInterrupt, match="meshing"):
        read("a.step", disc())


def test_an_assembly_matches_its_conversion(shared):
    inches, millimetres = (load(shared / "models" / f"box_sides.{suffix}") for suffix in ("STEP", "3mf"))
    assert len(inches.part_names) == 10
    assert np.allclose(inches.bounds * 25.4, millimetres.bounds, atol=0.01)
    assert area(inches) * 25.4**2 == pytest.approx(area(millimetres), rel=1e-3)


def test_an_attached_document_is_no_part(read):
    document = "#38=DOCUMENT_TYPE('specification');\n#39=DOCUMENT_FILE('data.pdf','',$,#38,'',$);\n#40="
    (mesh,) = read("a.step", disc().replace("#40=", document)).meshes
    assert not mesh.material.single_sided
