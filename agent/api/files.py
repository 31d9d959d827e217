"""The routes that take or give a file."""

from asyncio import to_thread
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response, UploadFile
from starlette.formparsers import MultiPartParser

from agent.api.cases import Deliver, Key
from agent.api.gate import GatedRoute, Owner, Service
from agent.api.problems import documented
from agent.api.views import CaseView
from agent.files.attachments import attachment
from agent.files.exports import MEDIA_TYPES, Format
from agent.files.limits import LARGEST_EXPORT, LARGEST_UPLOAD
from engine.turn_record import TurnRecord

# Starlette would otherwise write an upload of over 1 MB to a temporary file.
MultiPartParser.spool_max_size = LARGEST_UPLOAD


class _Upload(GatedRoute):
    largest = LARGEST_UPLOAD


class _Import(GatedRoute):
    largest = LARGEST_EXPORT


router = APIRouter(prefix="/cases", route_class=GatedRoute, responses=documented(401, 404, 422, 429, 503))
_AN_EXPORT = {"requestBody": {"required": True, "content": {"application/json": {"schema": {"type": "object"}}}}}


async def attach(
    case_id: str, file: UploadFile, service: Service, owner: Owner, delivery: Deliver, key: Key = None
) -> TurnRecord:
    """Attach a text, Markdown, PDF or Word file as evidence."""
    await service.case(owner, case_id)
    step = await to_thread(attachment, file.filename or "", await file.read())
    return delivery.reply(await service.take(owner, case_id, step, key=key, wait=delivery.wait))


async def import_case(request: Request, service: Service, owner: Owner) -> CaseView:
    """Add an exported case to your own. It keeps its id unless that is taken."""
    return CaseView.of(await service.import_case(owner, await request.body()), service.library)


router.add_api_route(
    "/{case_id}/attachments",
    attach,
    methods=["POST"],
    responses=documented(400, 409, 413),
    route_class_override=_Upload,
)
router.add_api_route(
    "/import",
    import_case,
    methods=["POST"],
    responses=documented(413),
    openapi_extra=_AN_EXPORT,
    route_class_override=_Import,
)


@router.get(
    "/{case_id}/export",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
async def export(
    case_id: str,
    service: Service,
    owner: Owner,
    format: Annotated[Format, Query(description="`md` or `html` for the brief, `json` for the whole case.")] = "md",
) -> Response:
    """The one-page brief, or the whole case. A browser shows the HTML, and saves the others."""
    text = await service.export(owner, case_id, format)
    name = f"{'case' if format == 'json' else 'brief'}-{''.join(filter(str.isalnum, case_id))[:8]}.{format}"
    disposition = f'{"inline" if format == "html" else "attachment"}; filename="{name}"'
    return Response(text, media_type=MEDIA_TYPES[format], headers={"Content-Disposition": disposition})
