"""A small house, written as IFC. Its lengths are given in metres."""

import ifcopenshell
import ifcopenshell.guid
import numpy as np


class Writer:
    def __init__(self, schema="IFC4", millimetres=False, origin=(0, 0, 0), turn=0, north=None):
        self.file = file = ifcopenshell.file(schema=schema)
        self.per_metre = 1000 if millimetres else 1
        unit = file.createIfcSIUnit(None, "LENGTHUNIT", "MILLI" if millimetres else None, "METRE")
        true_north = north and file.createIfcDirection(north)
        self.context = file.createIfcGeometricRepresentationContext(
            None, "Model", 3, 1e-5, self.axes(), true_north
        )
        units = file.createIfcUnitAssignment([unit])
        project = self.rooted("IfcProject", RepresentationContexts=[self.context], UnitsInContext=units)
        self.site = self.rooted("IfcSite", Name="Plot", ObjectPlacement=self.placement(None, origin, turn))
        self.site.RefLatitude, self.site.RefLongitude = (51, 30, 0), (0, -7, -30)
        self.building = self.rooted("IfcBuilding", ObjectPlacement=self.placement(self.site))
        self.gather(project, self.site)
        self.gather(self.site, self.building)

    def rooted(self, kind, **attributes):
        return self.file.create_entity(kind, GlobalId=ifcopenshell.guid.new(), **attributes)

    def gather(self, whole, piece):
        self.rooted("IfcRelAggregates", RelatingObject=whole, RelatedObjects=[piece])

    def point(self, xyz):
        return self.file.createIfcCartesianPoint([float(side * self.per_metre) for side in xyz])

    def axes(self, origin=(0, 0, 0), turn=0):
        ways = (0.0, 0.0, 1.0), (float(np.cos(np.radians(turn))), float(np.sin(np.radians(turn))), 0.0)
        return self.file.createIfcAxis2Placement3D(
            self.point(origin), *map(self.file.createIfcDirection, ways)
        )

    def placement(self, parent, origin=(0, 0, 0), turn=0):
        return self.file.createIfcLocalPlacement(parent and parent.ObjectPlacement, self.axes(origin, turn))

    def storey(self, name, level):
        storey = self.rooted("IfcBuildingStorey", Name=name, Elevation=float(level * self.per_metre))
        storey.ObjectPlacement = self.placement(self.building, (0, 0, level))
        self.gather(self.building, storey)
        return storey

    def box(self, kind, name, parent, origin, size, turn=0, color=None, is_contained=True):
        file, (x, y, z) = self.file, size
        corners = [self.point(xy) for xy in ((0, 0), (x, 0), (x, y), (0, y))]
        profile = file.createIfcArbitraryClosedProfileDef(
            "AREA", None, file.createIfcPolyline([*corners, corners[0]])
        )
        upward = file.createIfcDirection((0.0, 0.0, 1.0))
        solid = file.createIfcExtrudedAreaSolid(profile, self.axes(), upward, float(z * self.per_metre))
        if color:
            look = file.createIfcSurfaceStyleRendering(
                file.createIfcColourRgb(None, *color[:3]), 1 - color[3]
            )
            style = file.createIfcSurfaceStyle(None, "BOTH", [look])
            is_old = file.schema == "IFC2X3"
            file.createIfcStyledItem(
                solid, [file.createIfcPresentationStyleAssignment([style]) if is_old else style]
            )
        body = file.createIfcShapeRepresentation(self.context, "Body", "SweptSolid", [solid])
        item = self.rooted(kind, Name=name, ObjectPlacement=self.placement(parent, origin, turn))
        item.Representation = file.createIfcProductDefinitionShape(None, None, [body])
        if kind == "IfcSpace":
            self.gather(parent, item)
        elif is_contained:
            self.rooted("IfcRelContainedInSpatialStructure", RelatedElements=[item], RelatingStructure=parent)
        return item

    def filling(self, kind, name, storey, wall, along, sill, size, color):
        (width, height), place = size, (along, 0, sill)
        opening = self.box(
            "IfcOpeningElement", None, wall, (along, -1, sill), (width, 2, height), is_contained=False
        )
        self.rooted("IfcRelVoidsElement", RelatingBuildingElement=wall, RelatedOpeningElement=opening)
        item = self.box(kind, name, storey, place, (width, 0.06, height), color=color)
        item.ObjectPlacement = self.placement(wall, (along, 0.1, sill))
        self.rooted("IfcRelFillsElement", RelatingOpeningElement=opening, RelatedBuildingElement=item)
        return item


def house(**options):
    """8 by 5 m, with walls 0.3 m thick, a partition, and a smaller upper storey."""
    writer = Writer(**options)
    box, plaster, glass = writer.box, (0.95, 0.92, 0.85, 1.0), (0.5, 0.7, 0.9, 0.25)
    upper, ground = writer.storey("Upper", 3), writer.storey("Ground", 0)
    for storey, width in ((ground, 8), (upper, 5)):
        box("IfcSlab", "Floor", storey, (0, 0, -0.2), (8, 5, 0.2), color=plaster)
        sides = ((0, 0), width), ((width, 0), 5), ((width, 5), width), ((0, 5), 5)
        walls = [
            box(
                "IfcWallStandardCase",
                "Outer",
                storey,
                (*start, 0),
                (length - 0.3, 0.3, 2.8),
                90 * turn,
                plaster,
            )
            for turn, (start, length) in enumerate(sides)
        ]
        for wall in walls[::2] if storey == upper else walls[:3]:
            writer.filling("IfcWindow", "Window", storey, wall, 2.4, 0.9, (1.5, 1.2), glass)
        if storey == ground:
            front = walls[0]
    box("IfcSlab", "Roof", upper, (-0.4, -0.4, 2.8), (5.8, 5.8, 0.2), color=plaster)
    partition = box("IfcWall", "Partition", ground, (5, 0.3, 0), (4.4, 0.2, 2.8), 90, plaster)
    for wall, along, operation in (
        (front, 6, "SINGLE_SWING_LEFT"),
        (partition, 2.5, "DOUBLE_DOOR_SINGLE_SWING"),
    ):
        width = 1 if wall == front else 1.4
        door = writer.filling("IfcDoor", "Door", ground, wall, along, 0, (width, 2.1), (0.6, 0.3, 0.1, 1.0))
        if writer.file.schema != "IFC2X3":
            door.OperationType = operation
    box("IfcSpace", "Hall", ground, (5, 0.3, 0), (2.7, 4.4, 2.8))
    studio = box("IfcSpace", "Studio", ground, (0.3, 0.3, 0), (4.5, 4.4, 2.8))
    box("IfcFurnishingElement", "Table", studio, (0.4, 3.1, 0), (1.8, 0.9, 0.75))
    return writer
